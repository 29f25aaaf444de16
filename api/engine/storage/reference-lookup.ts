import { LRUCache } from "lru-cache";
import { type LoadRow, loadsOfMap, visitBuckets } from "../../../db/queries/references.ts";
import { groupBy } from "../../groups.ts";
import { weighJsonText, weighText } from "../../json-weight.ts";
import { REFERENCE_CACHE_BYTES } from "../../limits.ts";
import { firstWhere } from "../../time/ranges.ts";
import type { Context } from "../model/context.ts";
import type { JsonValue } from "../model/json.ts";
import { isId } from "../model/names.ts";
import { bucketOf, readBucket } from "./reference-buckets.ts";

/** Told of the heap that a look-up takes, and gives back. It throws if that is too much. */
type TakeBytes = (bytes: number) => void;

export interface References {
  /**
   * A value for each time and key. Null is a missing key or a null value; undefined is a time before the first load.
   * `onMissing` is given the position of each missing key.
   */
  lookUp(
    map: string,
    times: Float64Array,
    keys: readonly string[],
    take?: TakeBytes,
    onMissing?: (position: number) => void,
  ): Promise<(JsonValue | undefined)[]>;
  /** Ascending and distinct. */
  loadTimes(maps: readonly string[]): Promise<number[]>;
}

const BUCKETS_PER_QUERY = 4096;
const QUESTION_BYTES = 200;

/** One distinct key of one load, and what was found for it. */
interface Question {
  load: LoadRow;
  key: string;
  /** Undefined if the load lacks the key. */
  value: JsonValue | undefined;
}

/** The maps as one transaction sees them. It remembers what it has read. */
export function referencesOf({ tx }: Pick<Context, "tx">): References {
  const knownLoads = new Map<string, Promise<LoadRow[]>>();
  const knownBuckets = new LRUCache<string, Map<string, JsonValue>>({ maxSize: REFERENCE_CACHE_BYTES });

  function loadsOf(map: string): Promise<LoadRow[]> {
    const loads = knownLoads.get(map) ?? (isId(map) ? loadsOfMap(tx, map) : Promise.resolve([]));
    knownLoads.set(map, loads);
    return loads;
  }

  async function answer(questions: readonly Question[], take: TakeBytes): Promise<void> {
    function answerFrom(entries: Map<string, JsonValue>, asked: readonly Question[]): void {
      for (const question of asked) {
        const value = entries.get(question.key);
        if (typeof value === "string") take(weighText(value));
        else if (typeof value === "object" && value) take(weighJsonText(JSON.stringify(value)));
        question.value = value;
      }
    }
    const unread = [];
    for (const [name, asked] of groupBy(questions, ({ load, key }) => `${load.id} ${bucketOf(key, load.buckets)}`)) {
      const [{ load, key }] = asked;
      const known = knownBuckets.get(name);
      if (known) answerFrom(known, asked);
      else unread.push({ load: load.id, bucket: bucketOf(key, load.buckets), name, asked });
    }
    for (let start = 0; start < unread.length; start += BUCKETS_PER_QUERY) {
      await visitBuckets(tx, unread.slice(start, start + BUCKETS_PER_QUERY), ({ name, asked }, text) => {
        const bytes = weighJsonText(text ?? "[]");
        // There must be room for all of it, though only the values asked for stay.
        take(bytes);
        take(-bytes);
        const entries = readBucket(text ?? "[]");
        knownBuckets.set(name, entries, { size: bytes });
        answerFrom(entries, asked);
      });
    }
  }

  return {
    async lookUp(map, times, keys, take = () => {}, onMissing = () => {}) {
      const loads = await loadsOf(map);
      const byLoad: Map<string, Question>[] = [];
      const questions: Question[] = [];
      const asked = keys.map((key, i) => {
        const index = firstWhere(loads, ({ effectiveAt }) => effectiveAt > (times[i] as number)) - 1;
        const load = loads[index];
        if (!load) return undefined;
        byLoad[index] ??= new Map();
        let question = byLoad[index].get(key);
        if (!question) {
          take(QUESTION_BYTES);
          question = { load, key, value: null };
          byLoad[index].set(key, question);
          questions.push(question);
        }
        return question;
      });
      await answer(questions, take);
      return asked.map((question, i) => {
        if (!question || question.value !== undefined) return question?.value;
        onMissing(i);
        return null;
      });
    },
    async loadTimes(maps) {
      const loads = (await Promise.all(maps.map(loadsOf))).flat();
      return [...new Set(loads.map(({ effectiveAt }) => effectiveAt))].sort((a, b) => a - b);
    },
  };
}
