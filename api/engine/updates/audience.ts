import type { Update, UpdateFilter } from "../model/update.ts";

type ByName<T> = Map<string | null, T>;

function branch<T>(map: ByName<T>, name: string | null, create: () => T): T {
  const found = map.get(name) ?? create();
  map.set(name, found);
  return found;
}

/** Listeners by template, stream and component, so that an update costs a few look-ups however many do not match. */
export class Audience<Listener> {
  readonly #written: ByName<ByName<ByName<Set<Listener>>>> = new Map();
  readonly #derived: ByName<ByName<ByName<Set<Listener>>>> = new Map();

  /** Gives the function that removes it again, to be called once. */
  add({ derived, template, stream, component }: UpdateFilter, listener: Listener): () => void {
    const templates = derived ? this.#derived : this.#written;
    const streams = branch(templates, template, () => new Map());
    const components = branch(streams, stream, () => new Map());
    const listeners = branch(components, component, () => new Set()).add(listener);
    return () => {
      listeners.delete(listener);
      if (listeners.size === 0) components.delete(component);
      if (components.size === 0) streams.delete(stream);
      if (streams.size === 0) templates.delete(template);
    };
  }

  forEachMatch({ derived, template, stream, component }: Update, visit: (listener: Listener) => void): void {
    const templates = derived ? this.#derived : this.#written;
    for (const streams of [templates.get(template), templates.get(null)]) {
      if (!streams) continue;
      for (const components of [streams.get(stream), streams.get(null)]) {
        if (!components) continue;
        const sets = component === null ? components.values() : [components.get(component), components.get(null)];
        for (const listeners of sets) listeners?.forEach(visit);
      }
    }
  }
}
