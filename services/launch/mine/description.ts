// What the improver is shown of a commit, and what is made of its reply.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Git } from "../../base/git.ts";
import { oneLine } from "../../base/wording.ts";
import { cutTo, readTag } from "../../roles/tags.ts";
import type { Commit } from "./history.ts";
import { MAX_DESCRIBED_CHARS } from "./limits.ts";
import type { Fact } from "./memory.ts";

const CONTEXT_LINES = 40;
const MAX_REQUEST_CHARS = 20_000;
const SHOWN_REASON_CHARS = 400;
/** A signature or two may have to be quoted. More lines of code than that are the solution. */
const MAX_QUOTED_LINES = 2;
const TELLING_LINE_CHARS = 30;
const CODE_LINE = /^(?![#*]|\/[/*]).*[;{=]/;

/** The files under `context/`, as prompts/describe.md names them. */
export type Evidence = Record<"message.txt" | "change.diff" | "tests.diff" | "failure.txt", string>;

export async function evidenceOf(git: Git, { name, message, tests, code }: Commit, printed: string): Promise<Evidence> {
  const diffOf = (paths: string[]) => git(["diff-tree", "--no-commit-id", `-U${CONTEXT_LINES}`, name, "--", ...paths]);
  return {
    "message.txt": message,
    "change.diff": await diffOf(code.map(({ path }) => path)),
    "tests.diff": await diffOf(tests),
    "failure.txt": printed,
  };
}

export async function writeEvidence(workspace: string, evidence: Evidence): Promise<void> {
  await mkdir(join(workspace, "context"));
  for (const [name, text] of Object.entries(evidence)) {
    await writeFile(join(workspace, "context", name), `${cutTo(text.trimEnd(), MAX_DESCRIBED_CHARS)}\n`);
  }
}

/** The lines of code that only the change holds. What it adds to a manual, or the tests show too, gives nothing away. */
function tellingLines({ "change.diff": change, "tests.diff": tests }: Evidence): string[] {
  const files = change.split(/^diff --git /m).filter((file) => !/^.*\.(md|rst|txt)"?\n/.test(file));
  const added = files.flatMap((file) => file.match(/(?<=^\+)(?!\+\+ ).*/gm) ?? []).map((line) => line.trim());
  return [...new Set(added)].filter(
    (line) => line.length >= TELLING_LINE_CHARS && CODE_LINE.test(line) && !tests.includes(line),
  );
}

export function descriptionIn(reply: string, evidence: Evidence): Fact<"description"> {
  const refused = (detail: string) => ({ reason: "not-described", detail }) as const;
  const request = readTag(reply, "request").values.at(-1);
  if (request === undefined) {
    const why = readTag(reply, "unfit").values.at(-1);
    return refused(
      why ? `the improver found it unfit: ${oneLine(why, SHOWN_REASON_CHARS)}` : "the reply had no <request>",
    );
  }
  if (request.length > MAX_REQUEST_CHARS) return refused(`the request had over ${MAX_REQUEST_CHARS} characters`);
  const quoted = tellingLines(evidence).filter((line) => request.includes(line)).length;
  return quoted > MAX_QUOTED_LINES ? refused(`the request quoted ${quoted} lines of the solution`) : { request };
}
