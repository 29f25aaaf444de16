// CRC-32, as in zlib, eight bytes at a time.

/** Eight tables of 256 entries. Table `k` gives the checksum of a byte that `k` zeros follow. */
const tables = memory.data(8 * 256 * 4, 16);

function entry(table: u32, byte: u32): u32 {
  return load<u32>(tables + (usize((table << 8) | (byte & 0xff)) << 2));
}

for (let byte: u32 = 0; byte < 256; byte++) {
  let sum = byte;
  for (let bit = 0; bit < 8; bit++) sum = (sum >> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  store<u32>(tables + (usize(byte) << 2), sum);
}
for (let index: u32 = 256; index < 8 * 256; index++) {
  const before = load<u32>(tables + (usize(index - 256) << 2));
  store<u32>(tables + (usize(index) << 2), (before >> 8) ^ entry(0, before));
}

export function checksumOf(bytes: usize, length: usize): u32 {
  const end = bytes + length;
  let sum: u32 = 0xffffffff;
  let at = bytes;
  for (; at + 8 <= end; at += 8) {
    const low = sum ^ load<u32>(at);
    const high = load<u32>(at, 4);
    const ofHigh = entry(3, high) ^ entry(2, high >> 8) ^ entry(1, high >> 16) ^ entry(0, high >> 24);
    sum = ofHigh ^ entry(7, low) ^ entry(6, low >> 8) ^ (entry(5, low >> 16) ^ entry(4, low >> 24));
  }
  for (; at < end; at++) sum = (sum >> 8) ^ entry(0, sum ^ load<u8>(at));
  return ~sum;
}
