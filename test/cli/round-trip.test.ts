// Any text, id and link target comes back from any export.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { writeRequest } from "../../api/client/operations.ts";
import { isId } from "../../api/engine/model/names.ts";
import { headrace } from "../support/command.ts";
import { emptyFolder } from "../support/database.ts";
import { freshServer } from "../support/server.ts";

const server = await freshServer();
afterAll(server.stop);

const JUNE = Date.UTC(2025, 5);
const PARTS = [
  ...["", " ", "\t", "\n", "\r", "\0", "\ud800", "\udc00", "\ufeff", "\u00a0", "\u2028", "😀", "é"],
  ...["'", '"', "\\", ",", ";", "|", "/", "=", "-", "m1", "null", "time", "2025-01-01", "12:30"],
];
const NAMED = [" m1 ", "a\0b", "component", "time/unknown", '="x"', `'"x"'`, `'"x"`, "''", "'=x", "\r".repeat(200)];
const mixed = fc.array(fc.constantFrom(...PARTS), { minLength: 2, maxLength: 5 }).map((parts) => parts.join(""));
const TEXTS = [...new Set(["12:30", ...PARTS, ...NAMED, ...fc.sample(mixed, { seed: 1, numRuns: 200 })])];
const IDS = TEXTS.filter(isId);

/** One stream's name is a word for no value. */
const tableOf = (name: string) => `CREATE TABLE ${name} (unknown STRING, link STRING REFERENCES ${name}, extra JSON)`;

const timesOf = (values: unknown[]) => values.map((_, i) => JUNE + 1000 * i);
const SERIES = IDS.flatMap((component, i) =>
  Object.entries({
    unknown: i === 0 ? TEXTS : [component],
    link: i === 0 ? [...IDS, null] : [component],
    extra: i === 0 ? TEXTS : [{ [component]: [component] }],
  }).map(([stream, values]) => ({ ref: { template: "source", component, stream }, times: timesOf(values), values })),
);
await server.ddl(`${tableOf("source")}; CREATE TABLE lines (n LONG, note STRING, kwh DOUBLE, extra JSON)`);
const { query, variables } = JSON.parse(writeRequest(SERIES));
await server.call(query, variables);

async function contentsOf(template: string, streams: string[]) {
  const fields = "samples { times values } linkHistory(first: 1000) { nodes { target from to } }";
  const selected = streams.map(
    (name) => `${name}: stream(name: "${name}") { ${name === "link" ? fields : "samples { times values }"} }`,
  );
  const { components } = await server.call(
    `{ components(template: "${template}", first: 1000) { nodes { id ${selected} } } }`,
  );
  return new Map(components.nodes.map((node) => [node.id, node]));
}

const run = (...args: string[]) => headrace([...args, "--url", server.url]);

function fileOf(content: string): string {
  const file = join(emptyFolder(), "file");
  writeFileSync(file, content);
  return file;
}

const LAYOUTS = {
  long: [[], [], ["unknown", "link", "extra"]],
  wide: [["--layout", "wide"], ["--wide"], ["unknown", "link", "extra"]],
  single: [["--layout", "wide", "--stream", "unknown"], ["--wide", "--stream", "unknown"], ["unknown"]],
};

test.each(["csv", "jsonl"].flatMap((format) => Object.keys(LAYOUTS).map((layout) => [format, layout])))(
  "%s in the %s layout",
  async (format, layout) => {
    const [exportArgs, importArgs, streams] = LAYOUTS[layout];
    const copy = `${format}_${layout}`;
    await server.ddl(tableOf(copy));
    const { stdout } = await run("export", "--template", "source", "--format", format, ...exportArgs);
    expect(await run("import", fileOf(stdout), "--template", copy, ...importArgs)).toMatchObject({
      code: 0,
      stderr: "",
    });
    expect(await contentsOf(copy, streams)).toEqual(await contentsOf("source", streams));
  },
);

test("a NUL or a byte-order mark that begins a later piece of the file is text", async () => {
  await server.ddl("CREATE TABLE pieces (note STRING)");
  const head = "time,note\n2025-06-01T00:00:00Z,";
  const piece = "x".repeat(256 * 1024);
  const note = `${piece.slice(head.length)}\0${piece.slice(1)}\ufeffé`;
  await run("import", fileOf(`${head}${note}\n`), "--template", "pieces", "--component", "a");
  expect((await server.read("pieces/a/note"))[0]?.[1] === note).toBe(true);
});

test.each([
  ['{"time":"2025-06-01T00:00:01Z","n":', /line 3: it is not JSON/],
  ["[1]", /line 3: it is not a JSON object/],
  ['{"time":"2025-06-01T00:00:01Z","n":"many"}', /line 3: in column "n", "many" is not a whole number/],
  ['{"time":"2025-06-01T00:00:01Z","n":9007199254740993}', /line 3: the value of "n" does not fit/],
])("JSON Lines with %s is refused at its line", async (line, cause) => {
  const file = fileOf(`{"time":"2025-06-01T00:00:00Z","note":"a\\nb"}\n\n${line}\n`);
  const outcome = await run("import", file, "--template", "lines", "--component", "a");
  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringMatching(cause) });
});

test("a number in JSON Lines has a decimal point, whatever mark its texts have", async () => {
  const first = '{"time":"2025-06-01T00:00:00Z","kwh":1.234}\n';
  const importing = (content: string, ...args: string[]) =>
    run("import", fileOf(content), "--template", "lines", "--component", "marks", ...args);
  expect(await importing(`${first}{"time":"2025-06-01T00:00:01Z","kwh":"2,5"}\n`)).toMatchObject({ code: 1 });
  expect(await importing(first, "--decimal", "comma")).toMatchObject({ code: 1 });
  await importing(first);
  expect(await server.read("lines/marks/kwh")).toEqual([[Date.UTC(2025, 5), 1.234]]);
});

test("a key of JSON Lines is read as its stream's type, also when it is named by number or in another case", async () => {
  const file = fileOf('{"time":"2025-06-01T00:00:00Z","Code":"5","other":1.234}\n');
  await run("import", file, "--template", "lines", "--component", "keys", "--stream", "extra=code", "note=3");
  expect(await server.read("lines/keys/extra")).toEqual([[Date.UTC(2025, 5), "5"]]);
  expect(await server.read("lines/keys/note")).toEqual([[Date.UTC(2025, 5), "1.234"]]);
});
