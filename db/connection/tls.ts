// libpq's `sslmode` and the parameters around it, as options for Node.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { choiceOf, type Parameters, refuseParameter } from "./url.ts";

const VERSIONS = ["TLSv1.2", "TLSv1.3", "TLSv1.1", "TLSv1"] as const;

/** How OpenSSL names the lists of revoked certificates in a folder. */
const LIST_NAME = /\.r\d+$/;

/** A file that is named must exist. One in libpq's own folder counts only if it does. */
function fileOf(named: string | undefined, usualName: string): Buffer | undefined {
  const usual = join(homedir(), ".postgresql", usualName);
  return named !== undefined || existsSync(usual) ? readFileSync(named ?? usual) : undefined;
}

function revocationLists({ sslcrl, sslcrldir }: Parameters): Buffer[] {
  const names = sslcrldir ? readdirSync(sslcrldir).filter((name) => LIST_NAME.test(name)) : [];
  const lists: Buffer[] = names.map((name) => readFileSync(join(sslcrldir ?? "", name)));
  return lists.concat(fileOf(sslcrl, "root.crl") ?? []);
}

/** With a root certificate, every mode checks who signed the server's. Without one, `verify-…` trusts those of Node. */
function checksOf(parameters: Parameters, mode: string): ConnectionOptions {
  const ca = parameters.sslrootcert === "system" ? undefined : fileOf(parameters.sslrootcert, "root.crt");
  if (!ca && !mode.startsWith("verify")) return { rejectUnauthorized: false };
  const ofSigner = { ca, crl: revocationLists(parameters), rejectUnauthorized: true };
  // Anybody can have a certificate signed by a public authority, so then the name must be checked too.
  return mode === "verify-full" || !ca ? ofSigner : { ...ofSigner, checkServerIdentity: () => undefined };
}

function identityOf(parameters: Parameters): ConnectionOptions {
  if (choiceOf(parameters, "sslcertmode", "allow", "disable") === "disable") return {};
  const cert = fileOf(parameters.sslcert, "postgresql.crt");
  return cert ? { cert, key: fileOf(parameters.sslkey, "postgresql.key"), passphrase: parameters.sslpassword } : {};
}

/** The ways to try, in order. False is without TLS. The files are read at each call, so renewed ones are used. */
export function tlsAttempts(parameters: Parameters): (ConnectionOptions | false)[] {
  const mode =
    parameters.sslrootcert === "system"
      ? choiceOf(parameters, "sslmode", "verify-full")
      : choiceOf(parameters, "sslmode", "prefer", "disable", "allow", "require", "verify-ca", "verify-full");
  if (parameters.sslnegotiation === "direct" && ["prefer", "disable", "allow"].includes(mode)) {
    refuseParameter(parameters, "sslnegotiation", "That needs sslmode=require or stricter.");
  }
  if (mode === "disable") return [false];
  const tls: ConnectionOptions = {
    ...checksOf(parameters, mode),
    ...identityOf(parameters),
    minVersion: choiceOf(parameters, "ssl_min_protocol_version", ...VERSIONS),
    maxVersion: parameters.ssl_max_protocol_version
      ? choiceOf(parameters, "ssl_max_protocol_version", ...VERSIONS)
      : undefined,
    ...(choiceOf(parameters, "sslsni", "1", "0") === "0" && { servername: undefined }),
  };
  if (mode === "prefer") return [tls, false];
  return mode === "allow" ? [false, tls] : [tls];
}
