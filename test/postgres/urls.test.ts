// What no server shows of a URL. libpq.test.ts has the rest.
import { expect, test } from "vitest";
import { createHeadrace } from "../../api/server/headrace.ts";
import { routesOf } from "../../db/connection/routes.ts";
import { listOf } from "../support/random.ts";

const firstRoute = (url: string, environment = {}) => routesOf(url, environment).hosts[0][0];

test.each(["s3cret/more==", "12/s3cret", "s3cret?more"])(
  "createHeadrace refuses the password %s without quoting it",
  async (password) => {
    await expect(createHeadrace({ storage: { url: `postgres://user:${password}@db:5432/headrace` } })).rejects.toThrow(
      /^The password in storage.url has a \/ or a \?\. Write them as %2F and %3F\.$/,
    );
  },
);

test.each([
  ["postgres://db/x", { keep_alive: 10, connect_timeout: 10, port: [5432] }],
  ["postgres://db/x?keepalives_idle=30&connect_timeout=0", { keep_alive: 30, connect_timeout: 0 }],
  ["postgres://db/x?keepalives=0&keepalives_idle=30", { keep_alive: 0 }],
  ["postgres://[::1]:6432/x", { host: ["::1"], port: [6432] }],
  ["postgres://me@site:a@b:100%@db/my%20data", { user: "me@site", password: "a@b:100%", database: "my data" }],
  ["postgres://db/x?options=-c+search_path%3Dmine", { connection: { options: "-c search_path=mine" } }],
  ["postgres://db/x?sslrootcert=system", { ssl: { rejectUnauthorized: true } }],
])("%s gives %j", (url, options) => {
  expect(firstRoute(url)).toMatchObject(options);
});

test("the URL comes before the environment, which fills in the rest", () => {
  const environment = { PGHOST: "other", PGPORT: "6432", PGUSER: "ann", PGSSLMODE: "disable" };
  expect(firstRoute("postgres://db/x", environment)).toMatchObject({
    host: ["db"],
    port: [6432],
    user: "ann",
    ssl: false,
  });
});

test("a URL that names a root certificate never goes without TLS, unless it says so", () => {
  const ways = (query: string) => routesOf(`postgres://db/x?sslrootcert=package.json${query}`, {}).hosts[0].length;
  expect([ways(""), ways("&sslmode=prefer")]).toEqual([1, 2]);
});

test("hosts are tried in order, or in any", () => {
  const firsts = (query: string) => new Set(listOf(60, () => firstRoute(`postgres://a,b/x?${query}`).host[0]));
  expect([firsts(""), firsts("load_balance_hosts=random")]).toEqual([new Set("a"), new Set("ab")]);
});

test.each([
  ["db/x?sslmode=no-verify", /sslmode is "no-verify".*prefer, disable, allow, require, verify-ca, verify-full/],
  ["db/x?sslmode=require&sslrootcert=system", /sslmode is "require".*verify-full/],
  ["db/x?sslnegotiation=direct", /needs sslmode=require/],
  ["db/x?sslrootcert=/no/such.crt", /no\/such\.crt/],
  ["db/x?sslcertmode=require", /sslcertmode is "require"/],
  ["db/x?requirepeer=postgres", /requirepeer.*cannot check/],
  ["db/x?target_session_attrs=standby", /"standby".*read-write/],
  ["db/x?connect_timeout=5s", /"5s".*whole number/],
  ["a,b/x?hostaddr=10.0.0.1", /one address for each host/],
  ["user:s3cret/x", /^(?!.*s3cret).*port/],
])("postgres://%s is refused, with the fix", (rest, message) => {
  expect(() => routesOf(`postgres://${rest}`, {})).toThrow(message);
});
