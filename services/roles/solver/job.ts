import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SolverBrief } from "../../../events/roles/briefs.ts";
import { getText } from "../../base/blobs/blobs.ts";
import { type Aftermath, type JobMaker, required } from "../job.ts";
import { withoutDrafts } from "../tags.ts";
import { taskJob } from "../task-job.ts";
import { inContainer } from "./container-job.ts";
import { type CollectedOutput, collectOutput, isJunk, PATCH_FILE, REPLY_FILE } from "./deliverables.ts";
import { solverPrompt } from "./prompt.ts";
import { rolloutOf } from "./rollout.ts";
import { writeWorkspace } from "./workspace.ts";

/** Beside the workspace, since a project may have an `output/` of its own and a solver's is not wanted here. */
function folderWithReply(workspace: string, reply: string): string {
  const directory = mkdtempSync(join(dirname(workspace), "output-"));
  const answer = withoutDrafts(reply);
  if (answer.trim() !== "") writeFileSync(join(directory, REPLY_FILE), answer);
  return directory;
}

async function outputOf(
  { task, rules }: SolverBrief,
  { blobs, workspace, reply, checkouts }: Aftermath,
): Promise<CollectedOutput> {
  const hasReply = task.checkout || rules.deliverable === "reply";
  const directory = hasReply ? folderWithReply(workspace, reply) : join(workspace, "output");
  if (!task.checkout || rules.deliverable === "reply") return collectOutput(blobs, directory);
  const patch = join(directory, PATCH_FILE);
  const leftOut = await required(checkouts).takePatch(patch, isJunk);
  const delivered = statSync(patch).size > 0;
  if (!delivered) rmSync(patch);
  return { ...(await collectOutput(blobs, directory, leftOut)), delivered };
}

const plainJob = taskJob({
  brief: SolverBrief,
  prompt: solverPrompt,
  writeEvidence: async (space, brief) => ({
    request: await getText(space.blobs, brief.task.request),
    ...(await writeWorkspace(space, brief)),
  }),
  conclude: async (brief, aftermath) => rolloutOf(await outputOf(brief, aftermath), aftermath),
  leavesWork: true,
});

export const solverJob: JobMaker = (brief, settings, blobs) => {
  const { container } = SolverBrief.parse(brief).task;
  if (!container) return plainJob(brief, settings, blobs);
  if (!blobs.grading) throw new Error("a task in a container needs the run's grading material");
  const { timeoutSeconds = settings.timeoutSeconds } = container;
  return inContainer(plainJob(brief, { ...settings, timeoutSeconds }, blobs), container, blobs.grading);
};
