// Harbor's own way: `tests/test.sh` leaves a reward file.

import { chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Digest } from "../../../../events/digest.ts";
import { howItEnded } from "../../../agents/process/process-ending.ts";
import type { BlobReader } from "../../../base/blobs/blobs.ts";
import { writeFolder } from "../../../base/blobs/folder.ts";
import { jsonIn } from "../../../base/failures.ts";
import { DECIMAL } from "../../../base/parsing/fields.ts";
import { filesAt, takeFiles } from "../container-output.ts";
import { type Findings, type Inspection, PRINTED_FILE, TESTS_FOLDER, VERIFIERS_FOLDER } from "./verifier.ts";

const MAX_REWARD_BYTES = 64 * 1024;
/** It prints to a file, so that it can open /dev/stdout again. */
const RUN_TESTS = `${TESTS_FOLDER}/test.sh >${VERIFIERS_FOLDER}/${PRINTED_FILE} 2>&1`;

const Rewards = z.record(z.string(), z.union([z.number(), z.boolean().transform(Number)]));

function rewardsIn(folder: string): Findings {
  const name = ["reward.json", "reward.txt"].find((each) => existsSync(join(folder, each)));
  if (!name) return { problem: "the verifier left no reward file" };
  if (statSync(join(folder, name)).size > MAX_REWARD_BYTES) return { problem: `the verifier's ${name} is too large` };
  const text = readFileSync(join(folder, name), "utf8").trim();
  const { data: rewards } = Rewards.safeParse(
    name === "reward.json" ? jsonIn(text) : DECIMAL.test(text) && { reward: Number(text) },
  );
  if (rewards && Object.keys(rewards).length > 0) return { rewards };
  return {
    problem: `the verifier's ${name} ${name === "reward.json" ? "does not map names to numbers" : "holds no number"}`,
  };
}

/** Harbor runs a task's script whatever its mode. */
export async function writeScripts(grading: BlobReader, files: Digest, folder: string, main: string): Promise<void> {
  await writeFolder(grading, files, folder);
  chmodSync(join(folder, main), 0o755);
}

export async function runScript({ sandbox, verifier, grading, folder }: Inspection): Promise<Findings> {
  const { files, kind, ...step } = verifier;
  await sandbox.container.putFolder(TESTS_FOLDER, (tests) => writeScripts(grading, files, tests, "test.sh"));
  const { end } = await sandbox.run({ ...step, script: RUN_TESTS });
  if (end.kind === "lost" || end.kind === "aborted") return { problem: `the verifier ${howItEnded(end)}` };
  await takeFiles(sandbox, await filesAt(sandbox, VERIFIERS_FOLDER, ""), folder);
  return end.kind === "exited"
    ? rewardsIn(folder)
    : { problem: `the verifier ${howItEnded(end, step.timeoutSeconds)}` };
}
