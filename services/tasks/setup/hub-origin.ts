// A public data set on Hugging Face, or on a mirror with the same API.
import { existsSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { z } from "zod";
import { digestOfFile } from "../../base/blobs/digests.ts";
import { jsonIn } from "../../base/failures.ts";
import { type Downloading, download, sizeOf } from "../../base/network/download.ts";
import { UserError } from "../../base/user-error.ts";
import type { Fetch, Origin } from "./origin.ts";

const MAIN_SPLIT = "dataset/";
const FILES_AT_ONCE = 4;
const FILES_PER_NOTICE = 100;
const MAX_LISTING_BYTES = 64 * 2 ** 20;

const HubFile = z.object({
  rfilename: z.string(),
  size: z.number(),
  lfs: z.object({ sha256: z.string() }).nullish(),
});
type HubFile = z.output<typeof HubFile>;
const Listing = z.object({ sha: z.string().regex(/^[\da-f]{40,64}$/), siblings: z.array(HubFile) });

/** The data is corrected from time to time, and the method's authors pinned no revision. */
export const JOBBENCH_ORIGIN: Origin = {
  from: "https://huggingface.co/datasets/JobBench/job-bench",
  revision: "main",
  fetch: fetchMainSplit,
};

/** The data set's files at the commit that the revision names. */
export async function listHub(request: Fetch) {
  const { from, revision, stage } = request;
  const [, hub, dataset] = /^(https?:\/\/.+)\/(datasets\/[^/]+\/[^/]+)\/?$/.exec(from) ?? [];
  if (!hub) throw new UserError("that is no data set's address, which ends in /datasets/OWNER/NAME");
  const listed = join(stage.scratch, "listing.json");
  await rm(listed, { force: true });
  const listingUrl = `${hub}/api/${dataset}/revision/${encodeURIComponent(revision)}?blobs=true`;
  await download(listingUrl, listed, MAX_LISTING_BYTES, request);
  const listing = Listing.safeParse(jsonIn(await readFile(listed, "utf8")));
  if (!listing.success) throw new UserError("its answer is not a list of a data set's files");
  const urlOf = ({ rfilename }: HubFile) =>
    `${hub}/${dataset}/resolve/${listing.data.sha}/${rfilename.split("/").map(encodeURIComponent).join("/")}`;
  return { ...listing.data, urlOf };
}

async function fetchMainSplit(request: Fetch): Promise<string> {
  const { stage, signal, notice } = request;
  const { sha, siblings, urlOf } = await listHub(request);
  const files = siblings
    .filter(({ rfilename }) => rfilename.startsWith(MAIN_SPLIT))
    .map((file) => ({ ...file, path: placeOf(file, stage.into) }));
  if (await stage.goOnWith(sha)) notice("Going on with the earlier download");

  const failure = new AbortController();
  const stop = AbortSignal.any([signal, failure.signal]);
  let done = 0;
  // Every download has ended before this returns, so none writes into a folder that is being moved.
  await pLimit(FILES_AT_ONCE).map(files, async (file) => {
    try {
      stop.throwIfAborted();
      await complete(urlOf(file), file, file.path, { ...request, signal: stop });
      if (++done % FILES_PER_NOTICE === 0) notice(`${done} of ${files.length} files`);
    } catch (error) {
      failure.abort(error);
    }
  });
  stop.throwIfAborted();
  return sha;
}

function placeOf({ rfilename }: HubFile, into: string): string {
  const segments = rfilename.slice(MAIN_SPLIT.length).split(/[/\\]/);
  if (segments.includes("..")) throw new UserError(`it lists ${rfilename}, which leads out of the data set`);
  return join(into, "dataset", "main", ...segments);
}

/** Fetches what the file lacks. If an earlier try left wrong bytes, it is fetched anew. */
export async function complete(url: string, file: HubFile, path: string, how: Downloading): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const wasBegun = existsSync(path);
  if (!wasBegun || (await sizeOf(path)) < file.size) await download(url, path, file.size, how);
  if (await matches(file, path)) return;
  await rm(path);
  if (wasBegun) return complete(url, file, path, how);
  throw new UserError(`${file.rfilename} does not match its published size or checksum`);
}

async function matches({ size, lfs }: HubFile, path: string): Promise<boolean> {
  return (await sizeOf(path)) === size && (!lfs || (await digestOfFile(path)).digest === lfs.sha256);
}
