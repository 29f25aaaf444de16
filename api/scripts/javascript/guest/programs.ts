// Wraps a script in the functions that run it. Its own text begins on the first line, so errors have its line numbers.
import type { Program } from "../../protocol.ts";

export type Compile = (code: string) => unknown;

/** What the wrapper shares with the code that drives it. */
export interface Stage {
  state: unknown;
  /** The row or page that is running. */
  at: number;
  /** By output. */
  assigned: boolean[];
}

export interface Compiled {
  rows(
    stage: Stage,
    times: Float64Array,
    inputs: ArrayLike<unknown>[],
    outputs: Float64Array[],
    writers: unknown[],
  ): void;
  /** Gives the outputs. */
  page(inputs: unknown[], page: { from: number; to: number }): unknown[];
}

/**
 * A script's source cannot hold `$$`, so it cannot name what begins with that. It is a block of its own, so that it may
 * declare a `time` or a `page`.
 */
function wrapped({ source, inputs, outputs }: Program): string {
  const names = outputs.map(({ name }) => name);
  const taken = new Set([...names, ...inputs.map(({ name }) => name)]);
  const parameters = [
    ...inputs.map(({ name }) => name),
    taken.has("time") ? "$$time" : "time",
    taken.has("page") ? "$$page" : "page",
  ];
  const each = (ports: readonly unknown[], code: (i: number) => string, separator = "") =>
    ports.map((_, i) => code(i)).join(separator);
  const clear = `${names.join(" = ")} = undefined;`;
  return `(() => { "use strict"; let state, ${names}; const $$script = (${parameters}) => {{ ${source}
    }};
    return {
      rows($$stage, $$times, [${each(inputs, (i) => `$$in${i}`, ",")}], [${each(names, (i) => `$$out${i}`, ",")}], [${each(names, (i) => `$$write${i}`, ",")}]) {
        const $$assigned = $$stage.assigned;
        state = $$stage.state;
        for (let $$row = 0, $$end = $$times.length; $$row < $$end; $$row++) {
          $$stage.at = $$row;
          ${clear}
          $$script(${each(inputs, (i) => `$$in${i}[$$row], `)} $$times[$$row]);
          ${each(names, (i) => `if (${names[i]} !== undefined) { $$assigned[${i}] = true; $$out${i}[$$row] = $$write${i}(${names[i]}); }`)}
        }
        $$stage.state = state;
      },
      page($$inputs, $$page) {
        state = ${clear}
        $$script(...$$inputs, undefined, $$page);
        return [${names}];
      },
    };
  })()`;
}

/** Declaring an output again would hide it, and leave it a gap for ever. Here that is a syntax error. */
export function check(program: Program, compile: Compile): void {
  const [inputs, outputs] = [program.inputs, program.outputs].map((ports) => ports.map(({ name }) => name));
  compile(`"use strict"; (${inputs}) => { let state, ${outputs}; ${program.source}\n}`);
  // A source that closes the function early gets through only one of two different wrappers.
  compile(`"use strict"; (class { static run(${inputs}) {{ ${program.source}\n}} })`);
}

let last: { key: string; compiled: Compiled } | undefined;

export function compiled(program: Program, compile: Compile): Compiled {
  const key = JSON.stringify(program);
  if (last?.key !== key) last = { key, compiled: compile(wrapped(program)) as Compiled };
  return last.compiled;
}
