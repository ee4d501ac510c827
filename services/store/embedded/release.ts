import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { extract } from "tar";
import { messageOf } from "../../base/user-error.ts";
import type { ServerSource } from "./server-source.ts";

const RELEASE = "v2.10.27";
const RELEASES_URL = "https://github.com/nats-io/nats-server/releases/download";
const DOWNLOAD_LIMIT_MS = 300_000;
const GO_ARCHITECTURES: Partial<Record<NodeJS.Architecture, string>> = { x64: "amd64", ia32: "386", arm: "arm7" };

/** The archive for this machine, less its extension; also the name of the folder inside it. */
export const RELEASE_NAME = `nats-server-${RELEASE}-${process.platform}-${GO_ARCHITECTURES[process.arch] ?? process.arch}`;

/** The NATS project's own build, checked against the checksums published beside it. */
export function releaseSource(releasesUrl = RELEASES_URL): ServerSource {
  return {
    name: `the NATS ${RELEASE} release`,
    unpack: (folder) => unpackRelease(`${releasesUrl}/${RELEASE}`, folder),
  };
}

async function unpackRelease(url: string, folder: string): Promise<string> {
  const name = `${RELEASE_NAME}.tar.gz`;
  const checksums = new TextDecoder().decode(await download(`${url}/SHA256SUMS`));
  const published = checksums.split("\n").find((line) => line.trimEnd().endsWith(name));
  if (!published) throw new Error(`it has no build named ${name}`);

  const archive = await download(`${url}/${name}`);
  if (!published.startsWith(createHash("sha256").update(archive).digest("hex"))) {
    throw new Error(`${name} does not match its published checksum`);
  }
  const file = join(folder, name);
  await writeFile(file, archive);
  await extract({ file, cwd: folder, strip: 1, preserveOwner: false }, [`${RELEASE_NAME}/nats-server`]);
  return join(folder, "nats-server");
}

async function download(url: string): Promise<Uint8Array> {
  const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_LIMIT_MS) }).catch((error: Error) => {
    throw new Error(`${url} is out of reach, ${messageOf(error.cause ?? error)}`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
