import { LRUCache } from "lru-cache";
import type { Digest } from "../../events/digest.ts";
import { LibraryEntry } from "../../events/refine/library.ts";
import { type BlobReader, getValue } from "../base/blobs/blobs.ts";
import { mapAtMost } from "../base/concurrency.ts";
import { grouped } from "../base/lists.ts";
import { logFailure } from "../base/logger.ts";
import { retiredIn } from "../projections/refine/library.ts";
import type { RefineRecord } from "../projections/refine/record.ts";
import { markAt } from "../projections/timeline.ts";
import type { Store } from "../store/connection.ts";
import { readLaunches } from "../store/journal/stored-run.ts";
import { refiningAt, retiredAt } from "./launch-views.ts";
import { pageOf } from "./paging.ts";
import type { WatchedRun } from "./watched-run.ts";

const LESSONS_PER_PAGE = 20;
const ENTRIES_AT_ONCE = 32;
const MAX_KEPT_CHARS = 50_000_000;

type Listed = { task: string; domain: string; entry: Digest; run?: string };

const folded = (text: string) => text.normalize().toLowerCase();
const texts = new LRUCache<Digest, string>({ maxSize: MAX_KEPT_CHARS, sizeCalculation: ({ length }) => length });

async function textOf(blobs: BlobReader, entry: Digest): Promise<string> {
  const kept = texts.get(entry);
  if (kept) return kept;
  const { mode, cue, lesson, evidence, edits } = await getValue(blobs, LibraryEntry, entry);
  const text = folded([mode, cue, lesson, evidence, edits].join("\n"));
  texts.set(entry, text);
  return text;
}

/** Those that hold every word. */
async function matching(blobs: BlobReader, lessons: Listed[], find: string): Promise<Listed[]> {
  const words = folded(find).split(/\s+/).filter(Boolean);
  if (words.length === 0) return lessons;
  const matches = await mapAtMost(ENTRIES_AT_ONCE, lessons, async ({ task, domain, entry }) => {
    const text = `${folded(`${domain} ${task}`)} ${await textOf(blobs, entry)}`;
    return words.every((word) => text.includes(word));
  });
  return lessons.filter((_, index) => matches[index]);
}

/** Undefined for a run that is gone, or cannot be read. Its lessons stay with those that borrowed them. */
async function retiredBy(store: Store, lender: string) {
  const journal = await readLaunches(store, lender).catch(logFailure("debug", "a lender is gone", { run: lender }));
  return journal && retiredIn(journal.state.record as RefineRecord);
}

/** A lender has a log of its own, so what it has retired is always as of now. */
export async function library(run: WatchedRun, at: number, { page, find }: { page: number; find: string }) {
  const { store, timeline, blobs } = run;
  const { scope, until } = await refiningAt(run, at);
  const own = scope.tasks.flatMap(({ id: task, domain }) =>
    (markAt(timeline.tasks.get(task)?.marks, until)?.lessons ?? []).map(({ entry }) => ({ task, domain, entry })),
  );
  const byDomain = new Map(grouped(await matching(blobs, [...own, ...scope.shared], find), ({ domain }) => domain));
  const { items, ...place } = pageOf([...byDomain.values()].flat(), page, LESSONS_PER_PAGE);
  const lenders = [...new Set(items.flatMap(({ run }) => run ?? []))];
  const ofLenders = new Map(await Promise.all(lenders.map(async (one) => [one, await retiredBy(store, one)] as const)));
  const ofOwn = retiredAt(run, at);
  // A run that has gone on to another method's launch has no library to change.
  const isLatest = scope.launch === timeline.launches.at(-1)?.launch;
  const lessons = items.map(async ({ task, entry, run: sharedBy }) => {
    const ofOwner = sharedBy ? ofLenders.get(sharedBy) : ofOwn;
    const retired = ofOwner?.has(entry) ?? false;
    const canRetire = !retired && (sharedBy ? ofOwner !== undefined : isLatest);
    return { ...(await getValue(blobs, LibraryEntry, entry)), task, entry, sharedBy, retired, canRetire };
  });
  const domains = [...new Set(items.map(({ domain }) => domain))].map((domain) => ({
    domain,
    count: byDomain.get(domain)?.length ?? 0,
  }));
  return { ...place, items: await Promise.all(lessons), domains, enabled: scope.pins.library };
}
