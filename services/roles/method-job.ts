import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AgentSettings } from "../../events/agent.ts";
import type { Brief, EditorBrief, ReflectorBrief, SelectorBrief, SolverBrief } from "../../events/briefs.ts";
import type { Outcome } from "../../events/outcome.ts";
import type { LibraryEntry } from "../../events/refine/library.ts";
import { type Blobs, putText, putValue } from "../base/blobs/blobs.ts";
import { getFiles, putFiles } from "../base/blobs/folder.ts";
import { admit } from "../harness/admission.ts";
import { parseNotes } from "./editor/reply.ts";
import { prepareWorkspace } from "./evidence/workspace.ts";
import type { Aftermath, Job } from "./job.ts";
import { parseReflection } from "./reflector/reply.ts";
import { parseChoice } from "./selector/reply.ts";
import { collectOutput } from "./solver/deliverables.ts";

const REPLY_FILE = "reply.md";

/** A call of the method: its workspace is the evidence, and its outcome depends on its role. */
export function methodJob(brief: Brief, settings: AgentSettings, blobs: Blobs): Job {
  const { role, mode, label, task } = brief;
  const prepare = async (workspace: string) => ({ prompt: await prepareWorkspace(blobs, brief, workspace, settings) });
  return {
    role,
    mode,
    label,
    task: task.id,
    blobs,
    settings,
    prepare,
    conclude: (aftermath) => outcomeOf(brief, aftermath),
  };
}

async function outcomeOf(brief: Brief, aftermath: Aftermath): Promise<Outcome> {
  const { ending } = aftermath;
  if (ending.kind === "failed") return ending;
  if (brief.role === "solver") return rolloutOf(brief, aftermath);
  if (ending.kind === "stopped") {
    const message = `the ${brief.role} reached its ${ending.limit} before it replied`;
    return { kind: "failed", failure: "limit", message, stoppedAt: ending.limit };
  }
  if (brief.role === "selector") return choiceOf(brief, aftermath);
  return brief.role === "reflector" ? lessonOf(brief, aftermath) : editOf(brief, aftermath);
}

async function rolloutOf({ rules }: SolverBrief, aftermath: Aftermath): Promise<Outcome> {
  const { blobs, workspace, trajectory, ending, reply } = aftermath;
  const directory = join(workspace, "output");
  if (rules.deliverable === "reply") {
    await rm(directory, { recursive: true, force: true });
    await mkdir(directory);
    if (reply.trim() !== "") await writeFile(join(directory, REPLY_FILE), reply);
  }
  const { output, delivered, leftOut } = await collectOutput(blobs, directory);
  if (leftOut.length > 0 && !trajectory.isEmpty) {
    await trajectory.record({ type: "note", text: `Left out of the deliverables:\n${leftOut.join("\n")}` });
  }
  const stoppedAt = ending.kind === "stopped" ? ending.limit : undefined;
  return { kind: "rollout", trajectory: await trajectory.store(blobs), output, delivered, stoppedAt };
}

async function editOf(brief: EditorBrief, { blobs, workspace, reply }: Aftermath): Promise<Outcome> {
  const start = await getFiles(blobs, brief.harness);
  const { files, problems } = await admit(join(workspace, "context", "harness"), brief.rules, start);
  // A repair needs something to start from, even when the edit left nothing.
  const [harness, notes] = await Promise.all([
    files.size === 0 ? brief.harness : putFiles(blobs, files),
    putText(blobs, parseNotes(reply)),
  ]);
  return { kind: "edit", harness, problems, notes };
}

function choiceOf({ candidates }: SelectorBrief, { reply }: Aftermath): Outcome {
  const ids = candidates.map(({ id }) => id);
  const choice = parseChoice(reply, ids);
  return "problem" in choice ? { kind: "invalid-choice", ...choice } : { kind: "choice", ...choice };
}

async function lessonOf(brief: ReflectorBrief, { blobs, reply }: Aftermath): Promise<Outcome> {
  const reflection = parseReflection(reply);
  if (reflection.kind === "none") return { kind: "no-lesson" };
  if (reflection.kind === "refused") return { kind: "no-lesson", problem: reflection.problem };
  const { kind: _, ...lesson } = reflection;
  const { task, mode, harness, adoption } = brief;
  const { label, why } = adoption;
  const entry: LibraryEntry = { task: task.id, domain: task.domain, mode, harness, label, why, ...lesson };
  return { kind: "lesson", entry: await putValue(blobs, entry) };
}
