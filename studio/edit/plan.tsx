// What the server says that DDL would do, in words.
import { counted } from "../ui/format.ts";
import type { PlanQuery } from "./operations.generated.ts";
import { nameOf } from "./preview.tsx";

export type Plan = PlanQuery["ddlPlan"];

export const lossesOf = ({ removals, removedCycles, removedTimeFilters }: Plan): string[] => [
  ...removals.map(({ summary }) => summary),
  ...removedCycles.map((name) => `the cycle ${name}`),
  ...removedTimeFilters.map((name) => `the time filter ${name}`),
];

export const Losses = ({ plan }: { plan: Plan }) => (
  <div className="callout bad stays">
    <p>Saving loses:</p>
    <ul>
      {lossesOf(plan).map((loss) => (
        <li key={loss}>{loss}</li>
      ))}
    </ul>
  </div>
);

export function summaryOf({ statements, derivations }: Plan): string {
  const names = (isNew: boolean) =>
    derivations
      .filter((each) => each.isNew === isNew)
      .map(nameOf)
      .join(", ");
  const [added, again] = [names(true), names(false)];
  const sentences = [added && `Saving adds ${added}.`, again && `Saving derives ${again} again.`];
  return [`No mistakes in ${counted(statements, "statement")}.`, ...sentences].join(" ").trim();
}
