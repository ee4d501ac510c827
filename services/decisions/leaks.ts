import type { Digest } from "../../events/digest.ts";
import type { Outcome } from "../../events/outcome.ts";
import type { Rubric } from "../../events/rubric.ts";
import type { PinnedTask } from "../../events/task.ts";
import type { BlobReader } from "../base/blobs/blobs.ts";
import { getManifest } from "../base/blobs/folder.ts";

// Lengths count letters and digits alone. A correct answer may well repeat one short criterion word for word.
const TELLING_CHARS = 42;
const MIN_CHARS = 16;
const SHORT_CRITERIA_THAT_TELL = 3;
const MAX_PASSAGE_CHARS = 160;
const OVERLAP_CHARS = 2_000;

/** Text is shown when `needed` of these passages are. */
interface Sign {
  passages: string[];
  needed: number;
}

/** What is left of a text after any wrapping, quoting or JSON escaping. */
function lettersOf(text: string): string {
  const unescaped = text.replace(/(?<!\\)\\+(?:u([\da-f]{4})|[nrt])/gi, (_, code?: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : "",
  );
  return unescaped
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "");
}

function passagesOf(texts: string[], minChars: number): string[] {
  const passages = texts.map((text) => lettersOf(text).slice(0, MAX_PASSAGE_CHARS));
  return [...new Set(passages)].filter((passage) => passage.length >= minChars);
}

function signsOf({ criteria, otherLines }: Rubric): Sign[] {
  const conditions = criteria.flatMap((criterion) => criterion.conditions);
  const short = passagesOf(conditions, MIN_CHARS);
  const asInTheFile = conditions.slice(0, 1).map((condition) => `criteria: - text: ${condition}`);
  // Single lines of a program are often idioms, so it takes half of them.
  const lines = passagesOf(otherLines, MIN_CHARS);
  return [
    { passages: [...passagesOf(conditions, TELLING_CHARS), ...passagesOf(asInTheFile, 0)], needed: 1 },
    { passages: short, needed: Math.max(Math.min(short.length, SHORT_CRITERIA_THAT_TELL), 2) },
    { passages: lines, needed: Math.max(Math.ceil(lines.length / 2), Math.min(lines.length, 2), 1) },
  ];
}

async function foundIn(blobs: BlobReader, digests: Digest[], passages: string[]): Promise<Set<string>> {
  const found = new Set<string>();
  for (const digest of digests) {
    const decoder = new TextDecoder();
    let window = "";
    for await (const chunk of blobs.read(digest)) {
      window = window.slice(-OVERLAP_CHARS) + decoder.decode(chunk, { stream: true });
      const letters = lettersOf(window);
      for (const passage of passages) if (letters.includes(passage)) found.add(passage);
    }
  }
  return found;
}

async function filesOf(blobs: BlobReader, folder: Digest): Promise<Digest[]> {
  return (await getManifest(blobs, folder)).map(({ digest }) => digest);
}

/** Whether a rollout's trajectory or output shows its task's grading text. */
export type LeakScreen = (task: PinnedTask, outcome: Outcome | undefined) => Promise<boolean>;

export function leakScreen(blobs: BlobReader, rubricOf: (task: PinnedTask) => Promise<Rubric | undefined>): LeakScreen {
  return async (task, outcome) => {
    const rubric = outcome?.kind === "rollout" && task.rubric && (await rubricOf(task));
    if (!rubric) return false;
    const signs = signsOf(rubric);
    const shown = [...(outcome.trajectory ? [outcome.trajectory] : []), ...(await filesOf(blobs, outcome.output))];
    const found = await foundIn(blobs, shown, [...new Set(signs.flatMap(({ passages }) => passages))]);
    if (found.size === 0) return false;
    // What the task itself says is no secret.
    const given = await foundIn(blobs, [task.request, ...(await filesOf(blobs, task.input))], [...found]);
    const leaked = (passage: string) => found.has(passage) && !given.has(passage);
    return signs.some(({ passages, needed }) => passages.filter(leaked).length >= needed);
  };
}
