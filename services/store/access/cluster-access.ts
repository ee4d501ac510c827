import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { refusal } from "../../base/refusal.ts";
import { FILES, keptPassword } from "../embedded/server-folder.ts";
import { formatUrl, parseAddresses } from "./addresses.ts";
import { issueCertificate, TLS_FILES } from "./certificates.ts";
import { writeCredentials } from "./credentials.ts";
import { writePrivateFile } from "./private-file.ts";
import { renderAccess } from "./server-access.ts";

const ACCESS_CONF = "access.conf";

export interface ClusterAccessOptions {
  out: string;
  servers: string;
  /** Where the nodes keep their files, if not at the path of `out`. */
  installedAt?: string;
}

/** Writes all that a cluster and its clients need. A second call keeps the passwords and the authority. */
export async function writeClusterAccess({ out, servers, installedAt = out }: ClusterAccessOptions) {
  const addresses = parseAddresses(servers, "--servers");
  if (addresses.some(({ user }) => user)) throw refusal("--servers", "takes no user; write it as HOST:PORT,HOST:PORT");
  const folder = resolve(out);
  const inFolder = (...names: string[]) => names.map((name) => join(folder, name));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const ca = await issueCertificate(folder, [...new Set(addresses.map(({ host }) => host))]);
  const secret = keptPassword(folder);
  const certificate = { certFile: resolve(installedAt, TLS_FILES.cert), keyFile: resolve(installedAt, TLS_FILES.key) };
  writePrivateFile(join(folder, ACCESS_CONF), renderAccess(secret, certificate));
  return {
    credentials: writeCredentials(folder, secret, addresses.map((address) => formatUrl(address, true)).join(","), ca),
    nodes: inFolder(ACCESS_CONF, TLS_FILES.cert, TLS_FILES.key, TLS_FILES.ca),
    secrets: inFolder(TLS_FILES.caKey, FILES.password),
  };
}
