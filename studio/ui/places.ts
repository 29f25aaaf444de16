// Every view's address. Names go in the query, since an id may hold any character.
import { useSearchParams } from "wouter";

export interface StreamRef {
  template: string;
  component: string;
  stream: string;
}

type Parameters = Record<string, string | number | null | undefined>;

export function address(path: "/" | "/status" | "/stream" | "/why" | "/edit", parameters: object = {}): string {
  const given = Object.entries(parameters).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

/** For a `Stream` of the API that selects `name component { id template { name } }`. */
export const refOf = (stream: { name: string; component: { id: string; template: { name: string } } }): StreamRef => ({
  template: stream.component.template.name,
  component: stream.component.id,
  stream: stream.name,
});

export const pathOf = ({ template, component, stream }: StreamRef): string => `${template}/${component}/${stream}`;

/** The address's parameters, and a way to change some. Null removes one. `replace` adds no step to the history. */
export function usePlace(): [URLSearchParams, (changes: Parameters, options?: { replace?: boolean }) => void] {
  const [parameters, setParameters] = useSearchParams();
  function change(changes: Parameters, options?: { replace?: boolean }): void {
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value == null) next.delete(name);
      else next.set(name, String(value));
    }
    setParameters(next, options);
  }
  return [parameters, change];
}

export function useStreamRef(): StreamRef {
  const [parameters] = useSearchParams();
  const named = (name: string) => parameters.get(name) ?? "";
  return { template: named("template"), component: named("component"), stream: named("stream") };
}
