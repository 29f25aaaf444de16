import type { StreamRef } from "../engine/model/nouns.ts";
import { Refusal } from "../errors.ts";

/** `template/component/stream`. Only the component's id may hold a slash. */
export function parseStreamPath(path: string): StreamRef {
  const [, template, component, stream] = /^([^/]+)\/(.+)\/([^/]+)$/s.exec(path) ?? [];
  if (template && component && stream) return { template, component, stream };
  throw new Refusal("BAD_VALUE", `"${path}" does not name a stream. Write it as template/component/stream.`);
}
