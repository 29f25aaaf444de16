// Each URL is given to Headrace and to psql, and both must do what is written beside it.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openConnection } from "../../db/connection/connections.ts";
import { type Cluster, freePort, HAS_POSTGRES, psql, startCluster } from "../faults/cluster.ts";
import { emptyFolder } from "../support/database.ts";
import { HAS_OPENSSL, KEY_PASSWORD, makeCertificates } from "./certificates.ts";
import { serve, TABLE } from "./serving.ts";

const ENCRYPTION = "select coalesce(version, 'plain') as answer from pg_stat_ssl where pid = pg_backend_pid()";
const [TLS, PLAIN, REFUSED] = ["TLSv1.3", "plain", "refused"];

async function headrace(url: string, query: string) {
  const { client } = await openConnection(url, "test");
  const [row] = await client.unsafe(query).finally(() => client.end());
  return row.answer;
}

async function expectAnswers(cases: Record<string, string>, query = ENCRYPTION) {
  for (const [client, ask] of Object.entries({ psql, headrace })) {
    const answers = {};
    for (const url of Object.keys(cases)) answers[url] = await ask(url, query).catch(() => REFUSED);
    expect(answers, client).toEqual(cases);
  }
}

/** Keeps the developer's own certificates and passwords out. */
function emptyHome() {
  const home = emptyFolder();
  vi.stubEnv("HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  return home;
}

/** Each user is named for how it may connect. */
async function requireByUser(cluster: Cluster, folder: string) {
  makeCertificates(folder);
  for (const name of ["server.crt", "server.key", "root.crt"]) cluster.put(name, readFileSync(join(folder, name)));
  cluster.put("postgresql.auto.conf", "ssl = on\nssl_ca_file = 'root.crt'");
  cluster.put(
    "pg_hba.conf",
    `local all all trust
    host all postgres 127.0.0.1/32 trust
    hostssl all encrypted 127.0.0.1/32 trust
    hostnossl all unencrypted 127.0.0.1/32 trust
    hostssl all certified 127.0.0.1/32 cert
    host all secretive 127.0.0.1/32 scram-sha-256`,
  );
  await cluster.query(`create user encrypted; create schema authorization encrypted; create user unencrypted;
    create user certified; create user secretive password 'a+b#c/d'`);
  await cluster.restart();
}

describe.skipIf(!HAS_POSTGRES || !HAS_OPENSSL)("a URL means what it does to libpq", () => {
  test("on a server with TLS", async () => {
    const [cluster, home] = [await startCluster(), emptyHome()];
    await requireByUser(cluster, home);
    const url = (user: string, query = "", host = "127.0.0.1") =>
      `postgres://${user}@${host}:${cluster.port}/postgres?${query.replaceAll("~", home)}`;
    const identity = "sslcert=~/client.crt&sslkey=";
    await expectAnswers({
      [url("postgres")]: TLS,
      [url("unencrypted")]: PLAIN,
      [url("postgres", "sslmode=disable")]: PLAIN,
      [url("encrypted", "sslmode=disable")]: REFUSED,
      [url("postgres", "sslmode=allow")]: PLAIN,
      [url("encrypted", "sslmode=allow")]: TLS,
      [url("postgres", "sslmode=require")]: TLS,
      [url("postgres", "ssl=true")]: TLS,
      [url("unencrypted", "sslmode=require")]: REFUSED,
      [url("postgres", "sslmode=required")]: REFUSED,
      [url("postgres", "sslmode=require&sslrootcert=~/stranger.crt")]: REFUSED,
      [url("postgres", "sslmode=verify-ca")]: REFUSED,
      [url("postgres", "sslmode=verify-ca&sslrootcert=~/root.crt")]: TLS,
      [url("postgres", "sslmode=verify-ca&sslrootcert=~/stranger.crt")]: REFUSED,
      [url("postgres", "sslmode=verify-ca&sslrootcert=~/root.crt&sslcrl=~/revoked.crl")]: REFUSED,
      [url("postgres", "sslmode=verify-ca&sslrootcert=~/root.crt&sslcrldir=~/lists")]: REFUSED,
      [url("postgres", "sslmode=verify-full", "localhost")]: REFUSED,
      [url("postgres", "sslmode=verify-full&sslrootcert=system", "localhost")]: REFUSED,
      [url("postgres", "sslmode=verify-full&sslrootcert=~/root.crt")]: REFUSED,
      [url("postgres", "sslmode=verify-full&sslrootcert=~/root.crt", "localhost")]: TLS,
      [url("postgres", "sslmode=verify-full&sslrootcert=~/root.crt&sslsni=0", "localhost")]: TLS,
      [url("postgres", "sslmode=verify-full&sslrootcert=~/root.crt&hostaddr=127.0.0.1", "localhost")]: TLS,
      [url("postgres", "sslmode=verify-full&sslrootcert=~/root.crt&hostaddr=127.0.0.1", "db.invalid")]: REFUSED,
      [url("postgres", "hostaddr=127.0.0.1", "db.invalid")]: TLS,
      [url("postgres", "ssl_max_protocol_version=TLSv1.2")]: "TLSv1.2",
      [url("postgres", "gssencmode=require")]: REFUSED,
      [url("postgres", "sslmode=verify-full", encodeURIComponent(cluster.folder))]: PLAIN,
      [url("certified")]: REFUSED,
      [url("certified", `${identity}~/client.key`)]: TLS,
      [url("certified", `${identity}~/locked.key&sslpassword=${KEY_PASSWORD}`)]: TLS,
      [url("certified", `${identity}~/locked.key&sslpassword=wrong`)]: REFUSED,
      [url("secretive:a+b#c%2Fd", "channel_binding=require")]: TLS,
      [url("secretive:a+b#c%2Fd", "channel_binding=require&sslmode=disable")]: REFUSED,
      [url("secretive", "password=a+b#c/d")]: TLS,
      [url("secretive:wrong")]: REFUSED,
    });
    await expect(openConnection(url("encrypted:x", "sslmode=allow&dbname=none"), "test")).rejects.toThrow(
      /no pg_hba.conf entry.*; database "none" does not exist/,
    );

    writeFileSync(join(home, "passwords"), "*:*:*:secretive:a+b#c/d\n", { mode: 0o600 });
    mkdirSync(join(home, ".postgresql"));
    const files = { "root.crt": "root.crt", "client.crt": "postgresql.crt", "client.key": "postgresql.key" };
    for (const [from, to] of Object.entries(files)) copyFileSync(join(home, from), join(home, ".postgresql", to));
    vi.stubEnv("PGSSLMODE", "verify-full");
    await expectAnswers({
      [url("certified", "", "localhost")]: TLS,
      [url("certified")]: REFUSED,
      [url("secretive", "sslmode=disable&passfile=~/passwords")]: PLAIN,
    });

    const server = await serve(url("encrypted", "", "localhost"));
    await server.ddl(TABLE);
    await server.tryWrite(1);
    await server.expectDerived(1);
  });

  test("on a server without", async () => {
    const [{ url, port, folder }, home, closed] = [await startCluster(), emptyHome(), await freePort()];
    writeFileSync(join(home, ".pg_service.conf"), `[other]\nport=1\n\n[mine]\n# Ours\nhost=127.0.0.1\nport=${port}\n`);
    const pasted = [
      "keepalives=1&keepalives_idle=30&keepalives_interval=10&keepalives_count=5&tcp_user_timeout=9000",
      "connect_timeout=5&application_name=billing&fallback_application_name=x&client_encoding=utf8",
      "gssencmode=disable&krbsrvname=postgres&sslcompression=0&target_session_attrs=read-write",
    ];
    await expectAnswers({
      [url]: PLAIN,
      [`${url}?sslmode=prefer`]: PLAIN,
      [`${url}?sslmode=allow`]: PLAIN,
      [`${url}?sslmode=require`]: REFUSED,
      [`${url}?requiressl=1`]: REFUSED,
      [`${url}?${pasted.join("&")}`]: PLAIN,
      [`${url}?keepalives=0`]: PLAIN,
      [`${url}?keepalives=often`]: REFUSED,
      [`${url}?colour=red`]: REFUSED,
      [`postgresql://postgres@127.0.0.1:${closed},127.0.0.1:${port}`]: PLAIN,
      [`postgresql://?user=postgres&host=127.0.0.1,127.0.0.1&port=${closed},${port}`]: PLAIN,
      [`postgresql://postgres@/postgres?host=${folder}&port=${port}`]: PLAIN,
      "postgresql://postgres@/postgres?service=mine": PLAIN,
      "postgresql://postgres@/postgres?service=missing": REFUSED,
    });
    vi.stubEnv("PGOPTIONS", "-c search_path=ambient");
    await expectAnswers(
      { [url]: "ambient", [`${url}?options=-c%20search_path%3Dgiven`]: "given" },
      "select current_setting('search_path') as answer",
    );
  });
});
