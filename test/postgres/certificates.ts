// A certificate authority of a test's own, made by OpenSSL.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Before version 3, and in LibreSSL, `req` cannot sign. */
export const HAS_OPENSSL = /^OpenSSL [3-9]/.test(String(spawnSync("openssl", ["version"]).stdout));

export const KEY_PASSWORD = "open-sesame";

/**
 * `root` has signed `server` (for the name localhost) and `client` (for the user certified), and `stranger` has signed
 * nothing. Each is a .crt and a .key. `locked.key` is the client's under a password. `revoked.crl` revokes the server's,
 * and is in the folder `lists` too.
 */
export function makeCertificates(folder: string) {
  const openssl = (command: string) => execFileSync("openssl", command.split(" "), { cwd: folder, stdio: "pipe" });
  const make = (name: string, subject: string, more = "") =>
    openssl(
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes " +
        `-subj /CN=${subject} -keyout ${name}.key -out ${name}.crt${more}`,
    );
  const signed = " -CA root.crt -CAkey root.key -addext basicConstraints=CA:false";
  make("root", "root");
  make("stranger", "stranger");
  make("server", "localhost", `${signed} -addext subjectAltName=DNS:localhost`);
  make("client", "certified", signed);
  openssl(`pkey -in client.key -out locked.key -aes256 -passout pass:${KEY_PASSWORD}`);

  writeFileSync(join(folder, "index"), "");
  writeFileSync(join(folder, "ca.conf"), "[ca]\ndefault_ca = it\n[it]\ndatabase = index\ndefault_md = sha256\n");
  const authority = "ca -config ca.conf -cert root.crt -keyfile root.key";
  openssl(`${authority} -revoke server.crt`);
  openssl(`${authority} -gencrl -crldays 30 -out revoked.crl`);
  mkdirSync(join(folder, "lists"));
  openssl(`crl -in revoked.crl -out lists/${openssl("crl -in revoked.crl -hash -noout").toString().trim()}.r0`);
}
