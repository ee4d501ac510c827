import { resolve } from "node:path";
import { setImmediate as letOthersRun } from "node:timers/promises";
import { sum } from "../../base/lists.ts";
import { boundedMatch } from "./bounded-match.ts";
import { pageCount, readPage, type TextSource, textSourceOf } from "./pages.ts";
import type { Workspace } from "./workspace.ts";

const MAX_MATCHES = 100;
const MAX_MATCH_CHARS = 300;
const CHARS_BEFORE_MATCH = 100;
/** Timing a match costs more than matching a small file, so several are matched at once. */
const BATCH = { chars: 40_000, pages: 100 };

interface Page {
  path: string;
  /** Empty in a text of one page. */
  where: string;
  firstLine: number;
  lines: string[];
  chars: number;
}

export async function search(workspace: Workspace, source: string, path: string, signal: AbortSignal): Promise<string> {
  const pattern = new RegExp(source, "i");
  const { entries, complete } = await workspace.walk(path);
  const matches: string[] = [];
  let batch: Page[] = [];

  /** False once there are more matches than are shown. */
  async function take(pages: AsyncIterable<Page>): Promise<boolean> {
    for await (const page of pages) {
      signal.throwIfAborted();
      batch.push(page);
      if (batch.length < BATCH.pages && sum(batch.map(({ chars }) => chars)) < BATCH.chars) continue;
      matches.push(...matchesIn(batch, pattern));
      batch = [];
      if (matches.length > MAX_MATCHES) return false;
      await letOthersRun();
    }
    return true;
  }

  for (const entry of entries.filter(({ kind, isIgnored }) => kind === "file" && !isIgnored)) {
    // Converting every document under a folder would take too long.
    const isNamed = resolve(workspace.root, path) === resolve(workspace.root, entry.path);
    const hasRoom = await (isNamed
      ? workspace.reading(entry.path, async (file, size) =>
          take(pagesOf(await textSourceOf(file, size, path), entry.path)),
        )
      : take(workspace.eachOf(entry.path, (text) => pagesOf(text, entry.path))));
    if (!hasRoom) break;
  }
  matches.push(...matchesIn(batch, pattern));
  const shown = matches.slice(0, MAX_MATCHES).join("\n") || "No match.";
  return complete && matches.length <= MAX_MATCHES
    ? shown
    : `${shown}\n[Stopped early. Narrow the pattern or the path.]`;
}

/** A file that is not text gives one page with no lines, and ends there. */
async function* pagesOf(source: TextSource, path: string): AsyncIterable<Page> {
  const pages = pageCount(source.size);
  let firstLine = 1;
  for (let page = 1; page <= pages; page++) {
    const text = await readPage(source, page);
    const lines = text?.split(/\r?\n/) ?? [];
    yield { path, where: pages > 1 ? ` (page ${page})` : "", firstLine, lines, chars: text?.length ?? 0 };
    if (text === undefined) return;
    firstLine += lines.length - 1;
  }
}

function matchesIn(pages: Page[], pattern: RegExp): string[] {
  const columns = boundedMatch(pattern, ([] as string[]).concat(...pages.map(({ lines }) => lines)));
  const matches: string[] = [];
  let position = 0;
  for (const { path, where, firstLine, lines } of pages) {
    for (const [index, line] of lines.entries()) {
      const column = columns[position++] ?? -1;
      if (column < 0 || !line) continue;
      const from = line.length > MAX_MATCH_CHARS ? Math.max(0, column - CHARS_BEFORE_MATCH) : 0;
      if (
        matches.push(`${path}:${firstLine + index}${where}: ${line.slice(from, from + MAX_MATCH_CHARS)}`) > MAX_MATCHES
      )
        return matches;
    }
  }
  return matches;
}
