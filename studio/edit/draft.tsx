import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { call, refresh, useRead } from "../api/client.ts";
import { Failure } from "../ui/states.tsx";
import { ChangeDialog } from "./change-dialog.tsx";
import { CodeEditor } from "./code-editor.tsx";
import { ApplyDocument, type DefinitionsQuery, PlanDocument } from "./operations.generated.ts";
import { Losses, lossesOf, type Plan, summaryOf } from "./plan.tsx";
import { type ColumnName, Preview } from "./preview.tsx";

const PAUSE_MS = 300;

/** Unsaved text by where it was written, so that a look at another view does not lose it. */
const drafts = new Map<string, string>();

function useOncePaused(text: string): string {
  const [paused, setPaused] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setPaused(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return paused;
}

interface DraftProps {
  id: string;
  opening: string;
  /** The derived column that it was opened on. */
  subject: ColumnName | null;
  definitions: DefinitionsQuery;
}

export function Draft({ id, opening, subject, definitions }: DraftProps) {
  const [sql, setSql] = useState(drafts.get(id) ?? opening);
  const [saved, setSaved] = useState<string | null>(null);
  const [question, setQuestion] = useState<{ sql: string; plan: Plan } | null>(null);
  const paused = useOncePaused(sql);
  const isUnsaved = sql !== saved && sql.trim() !== "";
  const check = useRead(PlanDocument, { sql: paused }, { enabled: isUnsaved && paused === sql, keepsPrevious: true });
  const isChecked = isUnsaved && paused === sql && !check.isPlaceholderData;
  const plan = isChecked && !check.error ? check.data?.ddlPlan : undefined;

  // The preview keeps its columns through the mistakes of typing.
  const [derivations, setDerivations] = useState<Plan["derivations"]>();
  if (plan && plan.derivations !== derivations) setDerivations(plan.derivations);
  const [column, ...columns] = [...(subject ? [subject] : []), ...(derivations ?? [])];

  async function apply(text: string): Promise<void> {
    await call(ApplyDocument, { sql: text });
    drafts.delete(id);
    setSaved(text);
  }

  const saving = useMutation({
    async mutationFn(text: string) {
      // Asked afresh, since the definitions or the counts may have changed.
      const { ddlPlan } = await call(PlanDocument, { sql: text });
      if (lossesOf(ddlPlan).length > 0) return setQuestion({ sql: text, plan: ddlPlan });
      await apply(text);
      refresh();
    },
  });

  function change(text: string): void {
    drafts.set(id, text);
    setSql(text);
    setSaved(null);
  }

  const error = (saving.variables === sql ? saving.error : null) ?? (isChecked ? check.error : null);
  const waiting = isUnsaved ? "Checking…" : "Ctrl+Space completes names, keywords and functions.";
  return (
    <div className="stack">
      <section className="card" aria-label="Editor">
        <CodeEditor initial={sql} definitions={definitions} error={error} onChange={change} />
        {error && <Failure error={error} />}
        {plan && lossesOf(plan).length > 0 && <Losses plan={plan} />}
        <div className="row">
          <p role="status" className="muted">
            {sql === saved ? <span className="badge good">Saved</span> : !error && (plan ? summaryOf(plan) : waiting)}
          </p>
          <button
            type="button"
            className="primary end"
            disabled={!isUnsaved}
            onClick={() => saving.isPending || saving.mutate(sql)}
          >
            Save
          </button>
        </div>
      </section>
      {column && sql !== saved && <Preview sql={sql} isSound={plan !== undefined} columns={[column, ...columns]} />}
      {question && (
        <ChangeDialog
          title="Remove these for good?"
          action="Remove and save"
          isDestructive
          change={() => apply(question.sql)}
          onClose={() => setQuestion(null)}
        >
          <Losses plan={question.plan} />
          <p>This cannot be undone.</p>
        </ChangeDialog>
      )}
    </div>
  );
}
