import type { Catalog, Column } from "../language/definitions.ts";
import type { Range } from "../time/ranges.ts";
import type { Inspection } from "./diagnose/inspect/api.ts";
import type { Diagnosis } from "./diagnose/status/api.ts";
import type {
  ColumnBacklog,
  Component,
  ComponentCopy,
  ComponentsRequest,
  ComponentUpdate,
  FolderCopy,
  RederiveRequest,
  ReferenceMaps,
  RowsInput,
  SamplePage,
  SamplesRequest,
  SeriesInput,
  Stream,
  StreamRef,
  Subscriptions,
  TypeWindow,
  WriteOptions,
  WriteResult,
} from "./model/nouns.ts";
import type { Operations } from "./operations/operations.ts";
import type { Queries } from "./query/queries.ts";
import type { Zones } from "./query/zones.ts";
import type { DdlPlan } from "./write/ddl-plan.ts";
import type { Devices } from "./write/devices/api.ts";

/** All that the API can ask for. Look-ups take and give lists in the same order, so that they can be batched. */
export interface Engine
  extends Operations,
    Devices,
    Inspection,
    Diagnosis,
    Subscriptions,
    Queries,
    ReferenceMaps,
    Zones {
  catalog(): Promise<Catalog>;
  /** Gives the number of statements. */
  applyDdl(sql: string): Promise<number>;
  /** Refuses what `applyDdl` would, and changes nothing. */
  planDdl(sql: string): Promise<DdlPlan>;
  /** Gives the number that did not exist before. */
  createComponents(template: string, ids: readonly string[]): Promise<number>;
  /** Gives the number that existed. */
  deleteComponents(template: string, ids: readonly string[]): Promise<number>;
  /** In the order of their keys, from the one after the key `after`. */
  listComponents(page: ComponentsRequest): Promise<Component[]>;
  findComponent(template: string, id: string): Promise<Component | null>;
  /** Gives the number of components, as copying does. */
  updateComponents(template: string, updates: readonly ComponentUpdate[]): Promise<number>;
  copyComponent(request: ComponentCopy): Promise<number>;
  copyFolder(request: FolderCopy): Promise<number>;
  /** Null for a stream whose template, column or component does not exist. */
  findStreams(refs: readonly StreamRef[]): Promise<(Stream | null)[]>;
  writeSamples(samples: readonly SeriesInput[] | RowsInput, options?: WriteOptions): Promise<WriteResult>;
  /** Gives the number of streams that it queued. */
  rederive(request: RederiveRequest): Promise<number>;
  backlogs(columns: readonly Column[]): Promise<ColumnBacklog[]>;
  /** Gives the number of samples removed. */
  deleteSamples(ref: StreamRef, range: Range): Promise<number>;
  readSamples(requests: readonly SamplesRequest[]): Promise<(SamplePage | Error)[]>;
  typesOverTime(stream: Stream): Promise<TypeWindow[]>;
  /** Whether all that earlier calls made stale was derived, or failed, within the time. */
  settle(timeoutMs: number): Promise<boolean>;
  /** Ends its background work. The database stays open. */
  close(): Promise<void>;
}
