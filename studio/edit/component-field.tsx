import { useId } from "react";
import { useRead } from "../api/client.ts";
import { SuggestionsDocument } from "./operations.generated.ts";

/** The components whose name or id holds the text, and the one whose id it is. */
export const useSuggestions = (template: string, text: string) =>
  useRead(SuggestionsDocument, { template, text }, { keepsPrevious: true });

interface ComponentFieldProps {
  label: string;
  template: string;
  text: string;
  onChange(text: string): void;
  isDisabled?: boolean;
  placeholder?: string;
}

export function ComponentField({ label, template, text, onChange, isDisabled, placeholder }: ComponentFieldProps) {
  const list = useId();
  const { data } = useSuggestions(template, text);
  return (
    <div>
      <label>
        {label} ({template})
        <input
          list={list}
          value={text}
          placeholder={placeholder}
          disabled={isDisabled}
          onChange={(event) => onChange(event.target.value)}
        />
      </label>
      <datalist id={list}>
        {data?.components.nodes.map(({ id, name }) => (
          <option key={id} value={id} label={name} />
        ))}
      </datalist>
    </div>
  );
}
