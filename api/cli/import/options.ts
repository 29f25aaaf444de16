import type { EpochUnit } from "../../client/times.ts";

export type DateOrder = "dmy" | "mdy" | "ymd";
export type DecimalMark = "point" | "comma";

export interface ImportOptions {
  url: string;
  template: string;
  component?: string;
  componentColumn?: string;
  wide?: boolean;
  timeColumn?: string;
  at?: string;
  stream?: string[];
  where?: string[];
  zone?: string;
  epoch?: EpochUnit;
  dateOrder?: DateOrder;
  decimal?: DecimalMark;
  encoding?: string;
  intervalEnd?: string;
  skippedTime?: "forward" | "drop";
  repeatedTime?: "first" | "second";
  createTargets?: boolean;
  dryRun?: boolean;
}
