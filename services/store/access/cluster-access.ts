import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { refusal } from "../../base/refusal.ts";
import { FILES, keptPassword } from "../embedded/server-folder.ts";
import { STORE_ACCOUNT } from "./accounts.ts";
import { formatUrl, parseAddresses } from "./addresses.ts";
import { issueCertificate, TLS_FILES } from "./certificates.ts";
import { writeCredentials } from "./credentials.ts";
import { writePrivateFile } from "./private-file.ts";
import { renderAccess } from "./server-access.ts";

const ACCESS_CONF = "access.conf";
const ONE_ACCOUNT =
  "This cluster's roles share one NATS account, so a holder of any credentials could damage a run. " +
  'To part them, "harness2 export" its runs, set up a cluster from a new --out, and import them there.';

export interface ClusterAccessOptions {
  out: string;
  servers: string;
  /** Where the nodes keep their files, if not at the path of `out`. */
  installedAt?: string;
}

/** Writes all that a cluster and its clients need. A second call keeps the passwords and the authority. */
export async function writeClusterAccess(
  { out, servers, installedAt = out }: ClusterAccessOptions,
  notice: (line: string) => void = () => {},
) {
  const addresses = parseAddresses(servers, "--servers");
  if (addresses.some(({ user }) => user)) throw refusal("--servers", "takes no user; write it as HOST:PORT,HOST:PORT");
  const folder = resolve(out);
  const inFolder = (...names: string[]) => names.map((name) => join(folder, name));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const ca = await issueCertificate(folder, [...new Set(addresses.map(({ host }) => host))]);
  const secret = keptPassword(folder);
  const certificate = { certFile: resolve(installedAt, TLS_FILES.cert), keyFile: resolve(installedAt, TLS_FILES.key) };
  // A cluster cannot move its streams to an account, and would no longer find them.
  const conf = join(folder, ACCESS_CONF);
  const isOneAccount = existsSync(conf) && !readFileSync(conf, "utf8").includes(STORE_ACCOUNT);
  writePrivateFile(conf, renderAccess(secret, certificate, isOneAccount));
  if (isOneAccount) notice(ONE_ACCOUNT);
  return {
    credentials: writeCredentials(folder, secret, addresses.map((address) => formatUrl(address, true)).join(","), ca),
    nodes: inFolder(ACCESS_CONF, TLS_FILES.cert, TLS_FILES.key, TLS_FILES.ca),
    secrets: inFolder(TLS_FILES.caKey, FILES.password),
  };
}
