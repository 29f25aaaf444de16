// Takes the clock and chance away, and freezes all that is built in, so that only `state` outlives a row.

/** A mistake that is told in our own words. */
export class Misuse extends Error {
  override name = "Misuse";
}

function without(what: string, instead: string): () => never {
  return () => {
    throw new Misuse(`a script has no ${what}, so that its result depends on its data alone; ${instead}`);
  };
}

function removeClock(): void {
  const noClock = without("clock", "use the row's `time`");
  const clockless = new Proxy(Date, {
    apply: noClock,
    construct: (target, parts, kind) => (parts.length === 0 ? noClock() : Reflect.construct(target, parts, kind)),
  });
  Date.now = noClock;
  Date.prototype.constructor = clockless;
  globalThis.Date = clockless;
}

/** A frozen prototype would otherwise keep `error.name = "…"` from giving the object its own property. */
function keepOverridable(prototype: object, names: string[]): void {
  for (const name of names) {
    const inherited = Reflect.get(prototype, name);
    frozenLater.push(inherited);
    Object.defineProperty(prototype, name, {
      get: () => inherited,
      set(value) {
        Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
      },
    });
  }
}

const frozenLater: unknown[] = [];

function freezeAll(roots: unknown[]): void {
  const found = new Set(roots);
  for (const item of found) {
    if (Object(item) !== item) continue;
    found.add(Object.getPrototypeOf(Object.freeze(item)));
    for (const key of Reflect.ownKeys(item as object)) {
      const { value, get, set } = Object.getOwnPropertyDescriptor(item, key) as PropertyDescriptor;
      found.add(value).add(get).add(set);
    }
  }
}

export function lockDown(print: (...values: unknown[]) => void): void {
  removeClock();
  Math.random = without("random numbers", "compute them from a seed in `state`");
  // They would show when garbage is collected.
  for (const name of ["WeakRef", "FinalizationRegistry"]) Reflect.deleteProperty(globalThis, name);
  Object.assign(globalThis, { print, console: { log: print, warn: print, error: print } });
  keepOverridable(Error.prototype, ["name", "message"]);
  keepOverridable(Object.prototype, ["constructor", "toString", "valueOf", "hasOwnProperty"]);
  const iterators = [[], "", new Map(), new Set()].map((iterable) => iterable[Symbol.iterator]());
  const unnamed = [...iterators, "".matchAll(/./g), function* () {}, async () => {}, async function* () {}];
  freezeAll([globalThis, Misuse, ...unnamed, ...frozenLater]);
}
