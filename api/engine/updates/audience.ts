import { forEachUpdate, type Update, type UpdateBatch, type UpdateFilter } from "../model/update.ts";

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

  /** `index` is the stream's place in its batch. A batch of a column that nobody listens to is not read. */
  forEachMatch(
    updates: Update | UpdateBatch,
    visit: (listener: Listener, update: Update, index: number) => void,
  ): void {
    const templates = updates.derived ? this.#derived : this.#written;
    for (const streams of [templates.get(updates.template), templates.get(null)]) {
      for (const components of [streams?.get(updates.stream), streams?.get(null)]) {
        if (!components) continue;
        const tell = (update: Update, index: number) => {
          const { component } = update;
          const sets = component === null ? components.values() : [components.get(component), components.get(null)];
          for (const listeners of sets) for (const listener of listeners ?? []) visit(listener, update, index);
        };
        forEachUpdate(updates, tell, (component) => components.has(null) || components.has(component));
      }
    }
  }
}
