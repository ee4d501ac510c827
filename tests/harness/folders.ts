import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as assert from "uvu/assert";

export const RULES = { deliverable: "files", answerKeyPaths: [], requiredPhrases: [], guidance: "" };
export const SYSTEM = { "system.md": "Do the task.\n" };

const scratch = mkdtempSync(join(tmpdir(), "harness2-harness-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** A fresh `context/harness` folder with these files. */
export function folderWith(files) {
  const directory = join(mkdtempSync(join(scratch, "call-")), "context", "harness");
  mkdirSync(directory, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
  return directory;
}

export function inMemory(files) {
  return new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]));
}

/** Unlike a TextDecoder, this keeps a byte-order mark. */
export function asText(files) {
  return Object.fromEntries([...files].map(([path, bytes]) => [path, Buffer.from(bytes).toString()]));
}

export function skill(name, body = "Steps.\n") {
  return { [`skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: When totals must agree.\n---\n${body}` };
}

export function hooksFile(group) {
  return { "hooks.json": JSON.stringify({ hooks: { PreToolUse: [group] } }) };
}

/** Exactly these problems, in any order. */
export function assertProblems(problems, ...patterns) {
  const found = problems.join("\n");
  assert.is(problems.length, patterns.length, found);
  for (const pattern of patterns) {
    assert.ok(
      problems.some((problem) => pattern.test(problem)),
      `${pattern} is not in: ${found}`,
    );
  }
}
