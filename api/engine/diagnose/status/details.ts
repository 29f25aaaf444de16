// Puts the names of links, inputs and keys into notices. They are looked up as a notice is read, so they are never stale.

import { componentsByKey } from "../../../../db/queries/components.ts";
import { Refusal } from "../../../errors.ts";
import { groupBy } from "../../../groups.ts";
import type { Column, Variable } from "../../../language/definitions.ts";
import { writeStamp } from "../../../time/stamps.ts";
import { type Break, breaksAlong } from "../../graph/breaks.ts";
import { TooWide } from "../../graph/edges.ts";
import type { Context } from "../../model/context.ts";
import { isDerived } from "../../model/dependents.ts";
import { pathOf, shown } from "../../model/names.ts";
import type { Stream } from "../../model/nouns.ts";
import { Damage } from "../../storage/damage.ts";
import type { Notice } from "./api.ts";
import { inGroups } from "./batches.ts";
import { breaksOfRows, breaksOfSamples, emptyInputs, missingKeyOf, type Ranged } from "./culprits.ts";
import { OUTCOMES } from "./messages.ts";
import { namesakesOf, templateAfter } from "./namesakes.ts";
import { plainNotices } from "./notices.ts";

/** What is wrong, and the end of the message. Null if the cause has just gone. */
type Facts = { text: string; hint?: string } | null;

async function idsOf({ tx }: Context, keys: readonly number[]) {
  const rows = keys.length > 0 ? await componentsByKey(tx, [...new Set(keys)]) : [];
  const ids = new Map(rows.map(({ key, id }) => [key, id]));
  return (key: number) => ids.get(key) ?? "";
}

const streamName = ({ template, name }: Column, component: string) =>
  pathOf({ template: template.name, component, stream: name });

function whenText({ from, to }: Break): string {
  const since = Number.isFinite(from) ? ` from ${writeStamp(from)}` : "";
  return Number.isFinite(to) ? `${since} ${since ? "to" : "before"} ${writeStamp(to)}` : since;
}

function breakText(each: Break, id: string): string {
  const { hop, target, from, to } = each;
  const far = templateAfter(hop).name;
  if (!("link" in hop)) return `there is no ${far} \`${target}\``;
  if (hop.kind === "reverse") return `no ${hop.link.template.name} links to ${far} \`${id}\`${whenText(each)}`;
  const link = streamName(hop.link, id);
  if (target !== null) return `${link} names ${far} \`${target}\`${whenText(each)}, which does not exist`;
  return Number.isFinite(from) && to === Infinity
    ? `${link} ended at ${writeStamp(from)}`
    : `${link} has no link${whenText(each)}`;
}

/** A break further along a path is cut to the times at which the path gets there. This gives it as its link has it. */
async function uncut({ tx }: Context, breaks: readonly Break[]): Promise<Map<Break, Break>> {
  const whole = new Map<Break, Break>();
  for (const [hop, group] of groupBy(breaks, ({ hop }) => hop)) {
    const holders = group.map(({ at }) => at);
    const own = await breaksAlong(tx, [hop], holders);
    group.forEach(
      (cut, i) => void whole.set(cut, own[i]?.find(({ from, to }) => from <= cut.from && cut.from < to) ?? cut),
    );
  }
  return whole;
}

async function factsOfBreaks(context: Context, breaks: readonly Break[][]): Promise<Facts[]> {
  const outermost = breaks.map((all) => {
    const sorted = all.toSorted((a, b) => a.from - b.from || a.at - b.at);
    return [...sorted.slice(0, 1), ...sorted.slice(1).slice(-1)];
  });
  const named = outermost.flat();
  const whole = await uncut(context, named);
  const idOf = await idsOf(
    context,
    named.map(({ at }) => at),
  );
  const hintFor = await namesakesOf(context, named);
  return outermost.map((ends) => {
    const texts = new Set(ends.map((each) => breakText(whole.get(each) ?? each, idOf(each.at))));
    const hint = ends.map(({ hop, target }) => hintFor(hop, target)).find(Boolean);
    return texts.size > 0 ? { text: [...texts].join(", and "), hint } : null;
  });
}

async function factsOfInputs(context: Context, inputs: Awaited<ReturnType<typeof emptyInputs>>): Promise<Facts[]> {
  const idOf = await idsOf(
    context,
    inputs.flatMap((input) => input?.target?.reader.head.component ?? []),
  );
  return inputs.map((input) => {
    if (!input?.target) return input ? { text: `\`${input.variable.name}\` has no value yet` } : null;
    const { component, count, first } = input.target.reader.head;
    const lack = count > 0 ? `no value before ${writeStamp(first)}` : "no value";
    return {
      text: `\`${input.variable.name}\` reads ${streamName(input.variable.input, idOf(component))}, which has ${lack}`,
    };
  });
}

async function factsOfKeys(context: Context, notices: readonly Ranged[]): Promise<Facts[]> {
  const facts: Facts[] = [];
  for (const notice of notices) {
    const missing = await missingKeyOf(context, notice).catch((error) => {
      // What keeps the row from being derived again fails the stream, which has a notice of its own.
      if (error instanceof Damage || error instanceof Refusal) return null;
      throw error;
    });
    facts.push(missing && { text: `the map ${shown(missing[0])} lacks the key ${shown(missing[1])}` });
  }
  return facts;
}

function factsOfChanges(variables: readonly Variable[]): Facts {
  const names = variables.filter(({ lastByDefault }) => lastByDefault).map(({ name }) => `\`${name}\``);
  return names.length > 0 ? { text: `${names.join(" or ")} changes inside a row's window` } : null;
}

async function factsOf(context: Context, notices: Ranged[]): Promise<Facts[]> {
  const { stream, cause } = notices[0] as Ranged;
  const column = context.catalog.columns.get(stream.column.id);
  if (!column) return notices.map(() => null);
  if (!isDerived(column) || cause === "leftOutNoLink" || cause === "leftOutUnknownTarget")
    return factsOfBreaks(context, await breaksOfSamples(context, notices));
  if (cause === "noValueYet") return factsOfInputs(context, await emptyInputs(context, column, notices));
  if (cause === "missingKey") return factsOfKeys(context, notices);
  if (cause === "changeInWindow") return notices.map(() => factsOfChanges(column.derivation.variables));
  return factsOfBreaks(context, await breaksOfRows(context, column, notices));
}

const hasDetails = (notice: Notice): notice is Ranged & { cause: keyof typeof OUTCOMES } => notice.cause in OUTCOMES;

export async function withDetails(context: Context, all: readonly Notice[]): Promise<Notice[]> {
  const detailed = all.filter(hasDetails);
  const facts = await inGroups(
    detailed,
    ({ stream, cause }) => `${stream.column.id} ${cause}`,
    // A stream whose path has grown too wide keeps its notices, with their plain messages.
    (_, group) =>
      factsOf(context, group).catch((error) =>
        error instanceof TooWide && group.length === 1 ? [null] : Promise.reject(error),
      ),
  );
  const messages = new Map<Notice, string>();
  for (const [i, notice] of detailed.entries()) {
    const found = facts[i];
    if (found) messages.set(notice, `${found.text}, ${OUTCOMES[notice.cause]}${found.hint ?? ""}`);
  }
  return all.map((notice) => ({ ...notice, message: messages.get(notice) ?? notice.message }));
}

export async function notices(context: Context, streams: readonly Stream[]): Promise<Notice[][]> {
  const plain = await plainNotices(context, streams);
  const detailed = await withDetails(context, plain.flat());
  return plain.map(({ length }) => detailed.splice(0, length));
}
