#!/usr/bin/env node
import { createRequire } from "node:module";
import { inspect } from "node:util";
import { Command, InvalidArgumentError, Option } from "commander";
import { UnusableDatabase } from "../../db/connection/unusable.ts";
import { Failure } from "../client/client.ts";
import { Refusal } from "../errors.ts";
import { withoutKeys } from "../keys/redact.ts";
import { SCOPES } from "../keys/scopes.ts";
import { MAX_PAGE_SIZE } from "../limits.ts";
import { DEFAULT_DATA_FOLDER, DEFAULT_PORT, DEFAULT_URL } from "../settings.ts";
import { isIanaName } from "../time/zone-names.ts";

// Unless told otherwise, graphql-js checks every type against copies of itself, which slows each request.
process.env.NODE_ENV ??= "production";

const wholeNumber = (min: number, max: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
};

function ianaName(text: string): string {
  if (isIanaName(text)) return text;
  throw new InvalidArgumentError("Give an IANA time zone, such as Europe/London or UTC.");
}

const zoneOption = (description: string) => new Option("--zone <zone>", description).argParser(ianaName);

const portOption = (port: number) =>
  new Option("--port <number>", "the port; 0 takes a free one").argParser(wholeNumber(0, 65_535)).default(port);

const urlOption = () =>
  new Option("--url <url>", "the server; its key is taken from HEADRACE_KEY").default(DEFAULT_URL);

const program = new Command("headrace")
  .description("Derives time series from other time series, through relationships that change over time.")
  .version(createRequire(import.meta.url)("#package.json").version)
  .configureOutput({ outputError: (text, write) => write(withoutKeys(text)) })
  .showHelpAfterError("Add --help to see the options.");

// Each command is loaded when it runs, so that a client does not wait for the server's code.
program
  .command("serve")
  .description("serve GraphQL, on the Postgres at DATABASE_URL or else on an embedded database")
  .addOption(portOption(DEFAULT_PORT))
  .option("--host <address>", "where to listen (default: 127.0.0.1); beyond loopback, every request needs a key")
  .option("--mqtt-port <number>", "also take readings over MQTT, on this port", wholeNumber(0, 65_535))
  .option("--data <folder>", `the embedded database's folder (default: "${DEFAULT_DATA_FOLDER}")`)
  .action(async (options) => (await import("./serve.ts")).serve(options));

program
  .command("apply")
  .description("apply a file of definitions, all or none")
  .argument("<file.sql>")
  .addOption(urlOption())
  .option("--allow-loss", "apply it without asking, even if samples or components would be lost")
  .action(async (file, options) => (await import("./apply.ts")).applyFile(file, options));

program
  .command("import")
  .description("write the samples of a CSV or JSON Lines file, after checking all of it")
  .argument("<file.csv>", "plain or gzipped; - is standard input")
  .addOption(urlOption())
  .requiredOption("--template <name>", "the template to write to")
  .addOption(new Option("--component <id>", "the component of every row").conflicts("componentColumn"))
  .option("--component-column <column>", "the column that holds each row's component")
  .addOption(new Option("--wide", "each column is a component's").conflicts(["component", "componentColumn"]))
  .option("--time-column <column[,column]>", "the column of each row's time, or of its date and its time of day")
  .addOption(new Option("--at <time>", "the time of every row").conflicts("timeColumn"))
  .option("--stream <STREAM=COLUMN...>", "a stream and its column, by name or number (default: by their headings)")
  .option("--where <COLUMN=VALUE...>", "read only the rows that have this value")
  .addOption(zoneOption("the zone of times that have no offset (default: the component's, else the template's)"))
  .option("--interval-end <length>", "each time is the end of an interval this long, such as 15min, 1h or 1d")
  .addOption(new Option("--skipped-time <action>", "for times that the clocks skipped").choices(["forward", "drop"]))
  .addOption(new Option("--repeated-time <which>", "for times that the clocks repeated").choices(["first", "second"]))
  .addOption(new Option("--date-order <order>", "how to read 03/04/2025").choices(["dmy", "mdy", "ymd"]))
  .addOption(new Option("--epoch <unit>", "what times that are numbers count since 1970").choices(["ms", "s"]))
  .addOption(new Option("--decimal <mark>", "the decimal mark").choices(["point", "comma"]))
  .option("--encoding <name>", "for a file that is not UTF-8, UTF-16 or Windows-1252")
  .option("--create-targets", "create the components that links name")
  .option("--dry-run", "show how the file would be read, and write nothing")
  .action(async (file, options) => (await import("./import/import.ts")).importFile(file, options));

program
  .command("export")
  .description("print the samples of one stream or many, as CSV or JSON Lines")
  .addOption(urlOption())
  .requiredOption("--template <name>", "the streams' template")
  .option("--stream <name...>", "the streams (default: all)")
  .option("--component <id...>", "the components (default: all)")
  .addOption(new Option("--folder <path>", "only the components in or under this folder").conflicts("component"))
  .option("--from <time>", "the earliest time to print")
  .option("--to <time>", "the first time to leave out")
  .option("--cycle <name>", "roll up to this cycle's windows, such as day")
  .option("--function <name>", "how to roll up, such as SUM or MAX (default: each column's ROLLUP)")
  .option("--per <unit>", "the unit of time of an INTEGRAL, such as hour")
  .addOption(zoneOption("the zone to print times in (default: UTC), and of --from and --to"))
  .addOption(
    new Option("--layout <layout>", "components one after another, or side by side")
      .choices(["long", "wide"])
      .default("long"),
  )
  .addOption(new Option("--format <format>", "CSV or JSON Lines").choices(["csv", "jsonl"]).default("csv"))
  .action(async (options) => (await import("./export/export.ts")).exportStreams(options));

program
  .command("status")
  .description("count the derived streams in each state, and list those that are stuck or have notices")
  .addOption(urlOption())
  .option("--template <name>", "only those of this template")
  .option("--limit <count>", "how many to list of each state and of each cause", wholeNumber(1, MAX_PAGE_SIZE), 10)
  .option("--json", "print it as JSON")
  .action(async (options) => (await import("./status.ts")).status(options));

program
  .command("why")
  .description("show the tree of a stream's precedents, and what is in its way")
  .argument("<stream>", "template/component/stream")
  .addOption(urlOption())
  .option("--depth <levels>", "how many levels of precedents to show", wholeNumber(1, 6), 3)
  .option("--limit <count>", "how many targets to show for each variable", wholeNumber(1, MAX_PAGE_SIZE), 5)
  .option("--json", "print it as JSON")
  .action(async (path, options) => (await import("./why.ts")).why(path, options));

program
  .command("rederive")
  .description("derive a stream (template/component/stream) or a whole column (template/stream) again")
  .argument("<stream>")
  .addOption(urlOption())
  .option("--from <time>", "the earliest time to derive; UTC if it has no offset")
  .option("--to <time>", "the first time to leave alone")
  .option("--no-wait", "only queue it")
  .option("--json", "print the outcome as JSON")
  .action(async (path, options) => (await import("./rederive.ts")).rederive(path, options));

program
  .command("watch")
  .description("print each change to a stream, or to all that begin with template or template/component")
  .argument("[stream]", "template/component/stream; * stands for any name", "")
  .addOption(urlOption())
  .option("--json", "print a line of JSON for each change")
  .action(async (path, options) => (await import("./watch.ts")).watch(path, options));

program
  .command("explain")
  .description("show how one row of a derived stream got its value, or why it has none")
  .argument("<template/component/stream>")
  .addOption(urlOption())
  .requiredOption("--at <time>", "a time in the row")
  .addOption(zoneOption("the zone of a time that has no offset (default: the component's)"))
  .option("--members <count>", "how many members of each variable to list", wholeNumber(1, 1000), 20)
  .option("--json", "print the API's answer")
  .action(async (path, options) => (await import("./explain.ts")).explain(path, options));

const reference = program.command("reference").description("manage the maps that `lookup` reads");

const commandOnOneLoad = (name: string) =>
  reference
    .command(name)
    .addOption(urlOption())
    .requiredOption("--effective-at <time>", "when the load begins to be true")
    .addOption(zoneOption("the zone of a time that has no offset").default("UTC"));

commandOnOneLoad("load")
  .description("store a whole map: a .json file of one object, or else a CSV file of keys and values")
  .argument("<file>")
  .option("--map <name>", "the map (default: the file's name without its extension)")
  .option("--no-header", "the CSV file's first row is an entry")
  .option("--text", "keep the CSV file's values as text, even if all are numbers or booleans")
  .action(async (file, options) => (await import("./reference/reference.ts")).loadMap(file, options));

reference
  .command("list")
  .description("print the loads as CSV")
  .addOption(urlOption())
  .option("--map <name>", "only those of this map")
  .action(async (options) => (await import("./reference/reference.ts")).listLoads(options));

commandOnOneLoad("delete")
  .description("delete one load of a map")
  .requiredOption("--map <name>", "the map")
  .action(async (options) => (await import("./reference/reference.ts")).deleteLoad(options));

program
  .command("backup")
  .description("write one consistent copy of everything to a file, while the server goes on serving")
  .argument("<file>")
  .addOption(urlOption())
  .option("--force", "replace the file if it exists")
  .action(async (file, options) => (await import("./backup.ts")).backup(file, options));

program
  .command("restore")
  .description("load a backup into the empty Postgres at DATABASE_URL, or else an empty folder; all or nothing")
  .argument("<file>")
  .option("--data <folder>", `the embedded database's folder (default: "${DEFAULT_DATA_FOLDER}")`)
  .action(async (file, options) => (await import("./restore.ts")).restoreFile(file, options));

program
  .command("verify")
  .description("check every chunk, derive every derived stream again, and report what differs from the stored rows")
  .addOption(urlOption())
  .option("--template <name>", "only the streams of this template")
  .option("--json", "print a line of JSON for each finding, and one of totals")
  .action(async (options) => (await import("./verify.ts")).verify(options));

const keys = program.command("keys").description("manage the keys that requests need");

const commandOnKeys = (name: string) =>
  keys
    .command(name)
    .addOption(urlOption().conflicts(["direct", "data"]))
    .option("--direct", "call no server and need no key: open the database, as `serve` would")
    .option("--data <folder>", "the same, for the embedded database in this folder");

commandOnKeys("create")
  .description("make a key and print it; from the first one on, every request needs a key")
  .argument("<name>", "who or what will use it")
  .addOption(new Option("--scope <scope...>", "what it may do").choices(SCOPES).makeOptionMandatory())
  .action(async (name, options) => (await import("./keys.ts")).createKey(name, options));

commandOnKeys("list")
  .description("print the keys as CSV, without their secrets")
  .action(async (options) => (await import("./keys.ts")).listKeys(options));

commandOnKeys("revoke")
  .description("revoke a key for good, and end its open connections")
  .argument("<id>", "as `keys list` prints it")
  .action(async (id, options) => (await import("./keys.ts")).revokeKey(id, options));

program
  .command("db")
  .description("look after the Postgres at DATABASE_URL")
  .command("distribute")
  .description("shard the samples over the workers of a Citus cluster, with all servers stopped")
  .option("--shards <count>", "how many shards (default: two for each worker)", wholeNumber(1, 1024))
  .action(async (options) => (await import("./distribute.ts")).distributeDatabase(options));

program
  .command("demo")
  .description("bill a made-up fleet of meters, backdate a move, and show the repaired bills")
  .addOption(portOption(0))
  .option("--data <folder>", "keep the data in this new folder (default: a temporary one)")
  .option("--meters <count>", "the size of the fleet", wholeNumber(2, 100_000), 200)
  .action(async (options) => (await import("./demo/demo.ts")).demo(options));

try {
  await program.parseAsync();
} catch (error) {
  const isExplained = error instanceof Refusal || error instanceof Failure || error instanceof UnusableDatabase;
  console.error(withoutKeys(isExplained ? `error: ${error.message}` : inspect(error)));
  process.exitCode = 1;
}
