// A public data set on Hugging Face, or on a mirror with the same API.
import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import pLimit from "p-limit";
import { z } from "zod";
import { jsonIn } from "../../base/failures.ts";
import { UserError } from "../../base/user-error.ts";
import type { Fetch, Origin } from "./origin.ts";

const MAIN_SPLIT = "dataset/";
const FILES_AT_ONCE = 4;
const FILES_PER_NOTICE = 100;
const MAX_ATTEMPTS = 3;
const MAX_WAIT_SECONDS = 300;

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

async function fetchMainSplit({ from, revision, into, signal, notice }: Fetch): Promise<string> {
  const [, hub, dataset] = /^(https?:\/\/.+)\/(datasets\/[^/]+\/[^/]+)\/?$/.exec(from) ?? [];
  if (!hub) throw new UserError("that is no data set's address, which ends in /datasets/OWNER/NAME");
  const listed = await get(`${hub}/api/${dataset}/revision/${encodeURIComponent(revision)}?blobs=true`, signal);
  const listing = Listing.safeParse(jsonIn(await listed.text()));
  if (!listing.success) throw new UserError("its answer is not a list of a data set's files");
  const { sha, siblings } = listing.data;
  const files = siblings.filter(({ rfilename }) => rfilename.startsWith(MAIN_SPLIT));

  const failure = new AbortController();
  const stop = AbortSignal.any([signal, failure.signal]);
  let done = 0;
  // Every download has ended before this returns, so none writes into a folder that is being removed.
  await pLimit(FILES_AT_ONCE).map(files, async (file) => {
    try {
      stop.throwIfAborted();
      const url = `${hub}/${dataset}/resolve/${sha}/${file.rfilename.split("/").map(encodeURIComponent).join("/")}`;
      await download(url, file, placeOf(file, into), stop);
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

async function download(url: string, { rfilename, size, lfs }: HubFile, path: string, signal: AbortSignal) {
  await mkdir(dirname(path), { recursive: true });
  const { body } = await get(url, signal);
  const hash = createHash("sha256");
  let bytes = 0;
  async function* counted() {
    for await (const chunk of body ?? []) {
      bytes += chunk.length;
      if (bytes > size) return;
      hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(counted, createWriteStream(path), { signal });
  if (bytes !== size || (lfs && lfs.sha256 !== hash.digest("hex"))) {
    throw new UserError(`${rfilename} does not match its published size or checksum`);
  }
}

/** The hub limits the rate of those who have not signed in. */
async function get(url: string, signal: AbortSignal): Promise<Response> {
  for (let attempt = 1; ; attempt++) {
    // fetch leaves a listener on its signal until the request is collected.
    const response = await fetch(url, { signal: AbortSignal.any([signal]) });
    if (response.ok) return response;
    await response.body?.cancel();
    const mayPass = response.status === 429 || response.status >= 500;
    if (!mayPass || attempt === MAX_ATTEMPTS) throw new UserError(`${url} answered ${response.status}`);
    const asked = Number.parseInt(response.headers.get("retry-after") ?? "", 10);
    await setTimeout(1000 * Math.min(asked >= 0 ? asked : 4 ** attempt, MAX_WAIT_SECONDS), undefined, { signal });
  }
}
