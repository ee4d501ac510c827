// WorkBuddy Bench is one archive for each subset, beside a file of their checksums.
import { readFile, rm } from "node:fs/promises";
import { join, posix } from "node:path";
import { extract } from "tar";
import { download } from "../../base/network/download.ts";
import { messageOf, UserError } from "../../base/user-error.ts";
import { datasetName, type Subset } from "../workbuddy/subsets.ts";
import { complete, listHub } from "./hub-origin.ts";
import type { Fetch, Origin } from "./origin.ts";

const SUMS = "SHA256SUMS";
const MAX_SUMS_BYTES = 64 * 1024;
const MAX_SUBSET_BYTES = 16 * 1024 ** 3;

export const WORKBUDDY_LICENCE =
  "WorkBuddy Bench has a licence of its own, which says that it is not intended for use within the European Union. Read https://github.com/Tencent/workbuddy-bench/blob/main/LICENSE and the data set's page before you use it.";

export function workBuddyOrigin(subset: Subset): Origin {
  return {
    from: "https://huggingface.co/datasets/tencent/workbuddy-bench",
    revision: "main",
    fetch: (request) => fetchSubset(datasetName(subset), request),
  };
}

async function fetchSubset(name: string, request: Fetch): Promise<string> {
  const { stage, notice } = request;
  const { sha, siblings, urlOf } = await listHub(request);
  const listed = (wanted: string) => {
    const file = siblings.find(({ rfilename }) => rfilename === wanted);
    if (!file) throw new UserError(`it has no ${wanted}`);
    return file;
  };
  const archive = listed(`${name}.tar.gz`);
  const sums = join(stage.scratch, SUMS);
  await rm(sums, { force: true });
  await download(urlOf(listed(SUMS)), sums, MAX_SUMS_BYTES, request);
  const lines = (await readFile(sums, "utf8")).matchAll(/([\da-f]{64}) +\*?(?:\.\/)?(.+)/gi);
  const sha256 = [...lines].find(([, , file]) => file?.trim() === archive.rfilename)?.[1]?.toLowerCase();
  if (!sha256) throw new UserError(`its ${SUMS} has no line for ${archive.rfilename}, so that cannot be verified`);

  if (await stage.goOnWith(sha)) notice("Going on with the earlier download");
  const path = join(stage.scratch, archive.rfilename);
  await complete(urlOf(archive), { ...archive, lfs: { sha256 } }, path, request);
  await unpack(path, name, request).catch(async (error: unknown) => {
    await stage.giveUp();
    throw new UserError(`${archive.rfilename} cannot be unpacked: ${messageOf(error)}`);
  });
  return sha;
}

/** `tar` refuses a path or link that leads out of the folder. */
async function unpack(file: string, name: string, { stage }: Fetch): Promise<void> {
  let bytes = 0;
  await extract({
    file,
    cwd: stage.into,
    strip: 1,
    strict: true,
    preserveOwner: false,
    filter(path, { size }) {
      bytes += size;
      return bytes <= MAX_SUBSET_BYTES && path.startsWith(`${name}/`) && !posix.basename(path).startsWith("._");
    },
  });
  if (bytes > MAX_SUBSET_BYTES) throw new UserError(`it holds over ${MAX_SUBSET_BYTES / 1024 ** 3} GiB`);
}
