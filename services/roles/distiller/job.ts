import type { Digest } from "../../../events/digest.ts";
import type { Outcome } from "../../../events/outcome.ts";
import { DistilBrief } from "../../../events/roles/distil-brief.ts";
import type { BlobReader } from "../../base/blobs/blobs.ts";
import { getFiles } from "../../base/blobs/folder.ts";
import { counted } from "../../base/wording.ts";
import { alwaysOnChars } from "../../harness/always-on.ts";
import { boundProblems } from "../../harness/problems.ts";
import { textsOf } from "../../harness/texts.ts";
import { editOf } from "../editor/job.ts";
import { checkContext } from "../evidence/context-check.ts";
import type { Aftermath } from "../job.ts";
import { taskJob } from "../task-job.ts";
import { practisedOf, writeForDistiller } from "./evidence.ts";
import { type Distilling, distilPrompt } from "./prompt.ts";

async function alwaysOnOf(blobs: BlobReader, harness: Digest): Promise<number> {
  return alwaysOnChars(textsOf(await getFiles(blobs, harness)));
}

/** It is counted from the user's own harness, so that rounds cannot add up past the cap. */
async function growthLeft(blobs: BlobReader, { own, maxGrowth }: DistilBrief, harness: Digest): Promise<number> {
  return (await alwaysOnOf(blobs, own)) + maxGrowth - (await alwaysOnOf(blobs, harness));
}

async function draftOf(brief: DistilBrief, aftermath: Aftermath): Promise<Outcome> {
  const edit = await editOf(brief, aftermath, brief.inRepository);
  const excess = -(await growthLeft(aftermath.blobs, brief, edit.harness));
  if (excess <= 0) return edit;
  const problem = `the always-on text has grown ${counted(excess, "character")} past what it may; keep fewer edits, shorten them, or cut what they replace`;
  return { ...edit, problems: boundProblems([problem, ...edit.problems]) };
}

/** The composer, when it writes one harness from many tasks' practice. */
export const distilJob = taskJob<DistilBrief, Omit<Distilling, keyof DistilBrief>>({
  brief: DistilBrief,
  prompt: distilPrompt,
  async writeEvidence(space, brief) {
    const practised = await practisedOf(space.blobs, brief);
    const contents = await writeForDistiller(space, brief, practised);
    await checkContext(space.context, brief.rules.answerKeyPaths);
    return {
      contents,
      more: {
        shown: new Set(practised.map(({ task }) => task.id)).size,
        growthLeft: Math.max(await growthLeft(space.blobs, brief, brief.start ?? brief.harness), 0),
      },
    };
  },
  conclude: draftOf,
});
