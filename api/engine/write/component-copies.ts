import { type ComponentRow, componentRowsUnder, insertCopies } from "../../../db/queries/components.ts";
import { copyChunks, type StreamCopy } from "../../../db/queries/copies.ts";
import { Refusal } from "../../errors.ts";
import { groupBy } from "../../groups.ts";
import type { Column, Template } from "../../language/definitions.ts";
import { ROOT_FOLDER } from "../../language/folders.ts";
import { boundsAt, objectionTo } from "../../time/bounds.ts";
import { checkInFull } from "../invalidate/left-out/queue.ts";
import type { Context } from "../model/context.ts";
import { checkFolder, checkId, shown, templateNamed } from "../model/names.ts";
import type { ComponentCopy, FolderCopy } from "../model/nouns.ts";
import { loadHeads, saveHeads } from "../storage/heads.ts";
import { announceComponents, existingComponents } from "./components.ts";
import { reportCopiedStreams } from "./copy-reports.ts";
import { relink } from "./relink.ts";

const COMPONENTS_PER_BATCH = 1000;

interface Plan {
  template: Template;
  source: ComponentRow;
  id: string;
  folder: string;
}

interface Copied {
  source: ComponentRow;
  copy: ComponentRow;
}

async function createCopies({ tx }: Context, template: Template, plans: readonly Plan[]): Promise<Copied[]> {
  for (const { id } of plans) checkId(id);
  const rows = await insertCopies(
    tx,
    plans.map(({ source, id, folder }) => ({ ...source, id, folder })),
  );
  const unclaimed = new Map(rows.map((row) => [row.id, row]));
  return plans.map(({ source, id }) => {
    const copy = unclaimed.get(id);
    if (copy && unclaimed.delete(id)) return { source, copy };
    const clash = `the copy of ${template.name}/${source.id} cannot be called ${shown(id)}, which is taken`;
    throw new Refusal("IN_USE", `${clash}; give it another id`);
  });
}

const isConfiguration = (column: Column) => column.references !== null || column.kind === "POINT";

/** A link names its target by id or by UUID, and goes on naming the copy in the same way. */
const newTargets = (copied: readonly Copied[]) =>
  new Map(
    copied.flatMap(({ source, copy }): [string, string][] => [
      [source.id, copy.id],
      [source.uuid, copy.uuid],
    ]),
  );

/** A stream may hold a stray sample from before its table's bounds were set. A copy must not spread it. */
async function refuseStraySamples({ tx, now }: Context, batch: readonly Copied[], columns: readonly Column[]) {
  const streams = batch.flatMap(({ source }) => columns.map((column) => ({ source, column })));
  const heads = await loadHeads(
    tx,
    streams.map(({ source, column }) => ({ component: source.key, column: column.id })),
  );
  const boundsOf = boundsAt(now);
  for (const [i, { source, column }] of streams.entries()) {
    const head = heads[i];
    if (!head?.count) continue;
    const objection =
      objectionTo(head.first, false, boundsOf(column)) ?? objectionTo(head.last, false, boundsOf(column));
    if (!objection) continue;
    const path = `${column.template.name}/${source.id}/${column.name}`;
    throw new Refusal("BAD_VALUE", `${path} holds a sample that cannot be copied: ${objection}`);
  }
}

async function copyStreams({ tx, now }: Context, streams: readonly StreamCopy[]): Promise<void> {
  const sources = await loadHeads(
    tx,
    streams.map(({ source, column }) => ({ component: source, column })),
  );
  const copies = sources.flatMap((head, i) =>
    head.version > 0 ? { ...head, component: (streams[i] as StreamCopy).copy, version: 0, modifiedAt: now } : [],
  );
  await Promise.all([saveHeads(tx, copies), copyChunks(tx, streams)]);
}

async function copyAll(context: Context, plans: readonly Plan[], withSamples: boolean): Promise<number> {
  const copiedOf = new Map<Template, Copied[]>();
  for (const [template, ofTemplate] of groupBy(plans, (plan) => plan.template)) {
    copiedOf.set(template, await createCopies(context, template, ofTemplate));
  }
  const targetsOf = new Map([...copiedOf].map(([template, copied]) => [template.id, newTargets(copied)]));
  for (const [template, copied] of copiedOf) {
    const columns = [...template.columns.values()].filter(
      (column) => !column.derivation && (withSamples || isConfiguration(column)),
    );
    for (let start = 0; start < copied.length; start += COMPONENTS_PER_BATCH) {
      const batch = copied.slice(start, start + COMPONENTS_PER_BATCH);
      const copies = batch.map(({ copy }) => copy);
      const streams = batch.flatMap(({ source, copy }) =>
        columns.map(({ id }) => ({ source: source.key, copy: copy.key, column: id })),
      );
      await refuseStraySamples(context, batch, columns);
      await copyStreams(context, streams);
      for (const column of columns) {
        if (column.references) await relink(context, column, copies, targetsOf.get(column.references.id) ?? new Map());
      }
      await announceComponents(context, copies, { isEmpty: false });
      await checkInFull(context, columns, copies);
      await reportCopiedStreams(context, columns, copies);
    }
  }
  return plans.length;
}

export async function copyComponent(context: Context, request: ComponentCopy): Promise<number> {
  const template = templateNamed(context.catalog, request.template);
  const sources = await existingComponents(context, template, [request.id]);
  const plans = sources.map((source) => {
    return { template, source, id: request.newId, folder: checkFolder(request.folder ?? source.folder) };
  });
  return copyAll(context, plans, request.withSamples);
}

function movedFolder(folder: string, from: string, to: string): string {
  const below = folder === from ? "" : folder.slice(from === ROOT_FOLDER ? 0 : from.length);
  return checkFolder(to === ROOT_FOLDER && below ? below : to + below);
}

/** Gives the number of components copied. */
export async function copyFolder(context: Context, request: FolderCopy): Promise<number> {
  const [from, to] = [checkFolder(request.folder), checkFolder(request.newFolder)];
  const unused = new Map(request.newIds.map(({ template, id, newId }) => [`${template}/${id}`, newId]));
  const plans: Plan[] = [];
  for (const template of context.catalog.templates.values()) {
    for (const source of await componentRowsUnder(context.tx, template.id, from)) {
      const path = `${template.name}/${source.id}`;
      const id = unused.get(path) ?? request.idPrefix + source.id + request.idSuffix;
      unused.delete(path);
      plans.push({ template, source, id, folder: movedFolder(source.folder, from, to) });
    }
  }
  if (plans.length === 0) throw new Refusal("NOT_FOUND", `no component is in or under the folder ${shown(from)}`);
  const [stray] = unused.keys();
  if (stray) throw new Refusal("NOT_FOUND", `\`newIds\` names ${stray}, which is not in or under ${shown(from)}`);
  return copyAll(context, plans, request.withSamples);
}
