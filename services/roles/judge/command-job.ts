import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AgentSettings } from "../../../events/agent.ts";
import type { PatchGrading } from "../../../events/checkout.ts";
import type { Outcome } from "../../../events/outcome.ts";
import type { JudgeBrief } from "../../../events/roles/briefs.ts";
import { Rubric } from "../../../events/rubric.ts";
import { getValue } from "../../base/blobs/blobs.ts";
import { getManifest } from "../../base/blobs/folder.ts";
import type { Checkouts } from "../../checkouts/checkouts.ts";
import { type Aftermath, type Job, type JobBlobs, type Preparation, required } from "../job.ts";
import { PATCH_FILE } from "../solver/deliverables.ts";
import { checkJob } from "./check-job.ts";

/**
 * Makes a check of a command, and is given its file and the output's folder. The score is printed, so that a command
 * that fails is told from a sandbox that does.
 */
const AS_A_CHECK = `mkdir -p "$2" && cd "$2" || exit
sh "$1" "$2" >&2
code=$?
echo "The command exited with code $code."
echo $((code == 0))`;

/** What the command printed and how it ended, without the score that was printed for it. */
export function withoutScore(printed: string): string {
  return printed.replace(/^(The command exited with code \d+\.)\n[01](?:\n\[stderr\])?$/m, "$1");
}

/** A shell command on one output. It may quote its answers, so it comes from the rubric and is in no message. */
export function commandJob(
  brief: Pick<JudgeBrief, "task" | "output" | "rubric">,
  settings: AgentSettings,
  blobs: JobBlobs,
): Job {
  const check = checkJob(brief, { ...settings, command: [] }, blobs);

  /** Saves the command in `folder`, and gives the settings that run it on `output`. */
  async function running(command: string, folder: string, output: string[]): Promise<AgentSettings> {
    const script = join(folder, "check");
    await writeFile(script, `${command}\n`);
    return { ...settings, command: ["sh", "-c", AS_A_CHECK, "sh", script, ...output] };
  }

  async function prepare(workspace: string, checkouts?: Checkouts): Promise<Preparation> {
    const { command, patched } = await getValue(blobs.own, Rubric, brief.rubric);
    if (command === undefined) throw new Error("the rubric has no command");
    if (patched) return inCheckout(command, patched, required(checkouts));
    const preparation = await check.prepare(workspace);
    const output = preparation.settings?.command ?? [];
    return { ...preparation, settings: await running(command, workspace, output) };
  }

  async function inCheckout(
    command: string,
    { checkout, tests, hiddenTests }: PatchGrading,
    checkouts: Checkouts,
  ): Promise<Preparation> {
    const patch = (await getManifest(blobs.main, brief.output)).find(({ path }) => path === PATCH_FILE);
    await checkouts.forCheck(checkout, {
      patch: patch && (await blobs.main.get(patch.digest)),
      tests,
      hiddenTests: hiddenTests === undefined ? undefined : await blobs.own.get(hiddenTests),
    });
    const { files, workspace } = checkouts.folders;
    return { prompt: "", recordsStderr: true, settings: await running(command, files, [workspace]) };
  }

  async function conclude(aftermath: Aftermath): Promise<Outcome> {
    if (aftermath.ending.kind !== "stopped") return check.conclude(aftermath);
    const text = `The command did not end within ${settings.timeoutSeconds} s.\n`;
    await aftermath.trajectory.record({ type: "output", text });
    return { kind: "verdict", score: 0 };
  }

  return { ...check, settings, addsSteps: true, prepare, conclude };
}
