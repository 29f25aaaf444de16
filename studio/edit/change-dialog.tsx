import { useMutation } from "@tanstack/react-query";
import type { FormEvent, ReactNode } from "react";
import { refresh } from "../api/client.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Failure } from "../ui/states.tsx";
import "./edit.css";

interface ChangeDialogProps {
  title: string;
  action: string;
  isDestructive?: boolean;
  /** Null until the form is complete, and has said what it will do. */
  change: (() => Promise<unknown>) | null;
  onClose(): void;
  children: ReactNode;
}

/** A form that makes one change and closes. A refusal leaves it open, with the server's words. */
export function ChangeDialog({ title, action, isDestructive, change, onClose, children }: ChangeDialogProps) {
  const saving = useMutation({
    mutationFn: async () => change?.(),
    onSuccess() {
      refresh();
      onClose();
    },
  });
  const isReady = change !== null && !saving.isPending;
  function submit(event: FormEvent): void {
    event.preventDefault();
    if (isReady) saving.mutate();
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        {children}
        {saving.error && <Failure error={saving.error} />}
        <div className="row">
          <button type="button" className="end" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" className={isDestructive ? "danger" : "primary"} disabled={!isReady}>
            {action}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
