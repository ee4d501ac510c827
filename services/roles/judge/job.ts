import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AgentSettings } from "../../../events/agent.ts";
import type { Outcome } from "../../../events/outcome.ts";
import { JudgeBrief } from "../../../events/roles/briefs.ts";
import { Rubric } from "../../../events/rubric.ts";
import type { AnyBrief } from "../../../events/work.ts";
import { getText, getValue } from "../../base/blobs/blobs.ts";
import { getManifest, writeFolder } from "../../base/blobs/folder.ts";
import { type Aftermath, failureOfEnding, type Job, type JobBlobs, type Preparation } from "../job.ts";
import { imagesFor } from "./question-images.ts";
import { criterionText, workText } from "./question-text.ts";
import { parseScore, parseVerdict } from "./reply.ts";

/** One question about one output. The judge is not told whose output it is. */
export function judgeJob(given: AnyBrief, settings: AgentSettings, { own: grading, main: outputs }: JobBlobs): Job {
  const brief = JudgeBrief.parse(given);
  const isCheck = brief.criterion === null;

  async function prepare(workspace: string): Promise<Preparation> {
    const context = join(workspace, "context");
    const output = join(context, "output");
    await writeFolder(outputs, brief.output, output);
    const rubric = await getValue(grading, Rubric, brief.rubric);
    const criterion = rubric.criteria[brief.criterion ?? -1];
    if (!criterion) return { prompt: "", settings: { ...settings, command: [...(settings.command ?? []), output] } };
    const manifest = await getManifest(outputs, brief.output);
    const sections = [
      ["The task", "task.md", rubric.description],
      ["The work", "output.md", await workText(rubric, criterion, manifest, output)],
      // Last, so that a provider can cache all that comes before it across a rubric's criteria.
      ["The criterion", "criterion.md", criterionText(criterion)],
    ] as const;
    for (const [, file, text] of sections) await writeFile(join(context, file), text);
    const material = sections.flatMap(([heading, , text]) => (text ? [`## ${heading}\n\n${text.trimEnd()}\n`] : []));
    const prompt = [await getText(grading, brief.prompt), ...material].join("\n");
    const images = await imagesFor(rubric, criterion, manifest, { output, unpacked: join(context, "images") });
    return { prompt, images };
  }

  async function conclude({ ending, reply }: Aftermath): Promise<Outcome> {
    const failure = failureOfEnding("judge", ending);
    if (failure) return failure;
    const verdict = isCheck ? parseScore(reply) : parseVerdict(reply);
    return "score" in verdict
      ? { kind: "verdict", ...verdict }
      : { kind: "failed", failure: "error", message: verdict.problem };
  }

  const label = isCheck ? "check" : `criterion${Number(brief.criterion) + 1}`;
  return {
    role: "judge",
    task: brief.task,
    mode: "judge",
    label,
    blobs: grading,
    settings,
    free: isCheck,
    prepare,
    conclude,
  };
}
