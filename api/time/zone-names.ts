// Node also takes names that are not IANA's, with surprising meanings: to it, BST is Bangladesh and IST is India.

const IANA_THREE_LETTERS = "CET EET EST GMT HST MET MST PRC ROC ROK UCT UTC WET".split(" ");

/** Offsets such as `+01:00`, which only some versions of Node take, and names that IANA has withdrawn. */
const NOT_IANA = /^([^a-z]|SystemV\/|US\/Pacific-New$|Canada\/East-Saskatchewan$)/i;

/** Of a name that Node takes as a zone, whether IANA has it too. */
export const isIanaName = (zone: string): boolean =>
  zone.length === 3 ? IANA_THREE_LETTERS.includes(zone.toUpperCase()) : !NOT_IANA.test(zone);
