import { join } from "node:path";
import type { z } from "zod";
import type { Outcome } from "../../events/outcome.ts";
import type { Brief } from "../../events/roles/briefs.ts";
import { layoutTargetOf } from "../agents/acp/known-agents.ts";
import { getText } from "../base/blobs/blobs.ts";
import type { EvidenceFolder } from "./evidence/workspace.ts";
import { type Aftermath, failureOfEnding, type JobMaker, type Preparation } from "./job.ts";
import { type PromptFacts, type PromptParts, renderPrompt } from "./prompts/render.ts";

/** A role that works on a task's own text and inputs. */
export interface TaskRole<OfRole extends Brief, More> {
  brief: z.ZodType<OfRole>;
  prompt: PromptParts<OfRole & More>;
  /** Fills an empty workspace, and says what the prompt must tell of it. Placeholders read `more` beside the brief. */
  writeEvidence(
    space: EvidenceFolder,
    brief: OfRole,
  ): Promise<Omit<PromptFacts, "timeoutSeconds"> & Pick<Preparation, "project"> & { more?: More }>;
  conclude(brief: OfRole, aftermath: Aftermath): Promise<Outcome>;
  /** What it left counts even if it was stopped at a limit, and it may add to its trajectory. */
  leavesWork?: boolean;
}

export function taskJob<OfRole extends Brief, More = object>(role: TaskRole<OfRole, More>): JobMaker {
  return (given, settings, { own: blobs }) => {
    const brief = role.brief.parse(given);
    return {
      role: brief.role,
      mode: brief.mode,
      label: brief.label,
      task: brief.task.id,
      blobs,
      settings,
      addsSteps: role.leavesWork,
      async prepare(root, checkouts) {
        const template = await getText(blobs, brief.prompt.template);
        const space = { blobs, root, context: join(root, "context"), agent: layoutTargetOf(settings), checkouts };
        const { project, more, ...facts } = await role.writeEvidence(space, brief);
        return {
          project,
          prompt: renderPrompt(
            template,
            { ...brief, ...(more as More) },
            { ...facts, timeoutSeconds: settings.timeoutSeconds },
            role.prompt,
          ),
        };
      },
      async conclude(aftermath) {
        const { ending } = aftermath;
        const failure = role.leavesWork && ending.kind === "stopped" ? undefined : failureOfEnding(brief.role, ending);
        return failure ?? role.conclude(brief, aftermath);
      },
    };
  };
}
