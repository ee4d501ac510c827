import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { extract } from "tar";
import { digestOfBytes } from "../../../events/digest.ts";
import { type Downloading, download } from "../../base/network/download.ts";
import type { ServerSource } from "./server-source.ts";

const RELEASE = "v2.10.27";
const RELEASES_URL = "https://github.com/nats-io/nats-server/releases/download";
const MAX_RELEASE_BYTES = 64 * 2 ** 20;
const GO_ARCHITECTURES: Partial<Record<NodeJS.Architecture, string>> = { x64: "amd64", ia32: "386", arm: "arm7" };

/** The archive for this machine, less its extension; also the name of the folder inside it. */
export const RELEASE_NAME = `nats-server-${RELEASE}-${process.platform}-${GO_ARCHITECTURES[process.arch] ?? process.arch}`;

/** The NATS project's own build, checked against the checksums published beside it. */
export function releaseSource(releasesUrl = RELEASES_URL): ServerSource {
  return {
    name: `the NATS ${RELEASE} release`,
    unpack: (folder, how) => unpackRelease(`${releasesUrl}/${RELEASE}`, folder, how),
  };
}

async function unpackRelease(url: string, folder: string, how: Downloading): Promise<string> {
  async function fetched(name: string): Promise<Buffer> {
    await download(`${url}/${name}`, join(folder, name), MAX_RELEASE_BYTES, how);
    return readFile(join(folder, name));
  }

  const name = `${RELEASE_NAME}.tar.gz`;
  const checksums = String(await fetched("SHA256SUMS"));
  const published = checksums.split("\n").find((line) => line.trimEnd().endsWith(name));
  if (!published) throw new Error(`it has no build named ${name}`);

  const archive = await fetched(name);
  if (!published.startsWith(digestOfBytes(archive))) {
    throw new Error(`${name} does not match its published checksum`);
  }
  const file = join(folder, name);
  await extract({ file, cwd: folder, strip: 1, preserveOwner: false }, [`${RELEASE_NAME}/nats-server`]);
  return join(folder, "nats-server");
}
