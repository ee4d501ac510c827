// Runs tasks' own checks as a judging would, on an empty output.
import type { AgentSettings } from "../../events/agent.ts";
import type { Rubric } from "../../events/rubric.ts";
import { FolderLender } from "../agents/attempt-folders.ts";
import { putValue } from "../base/blobs/blobs.ts";
import { digestOfFile, digestsOnly } from "../base/blobs/digests.ts";
import { putFiles, putFolder, type SourceFile } from "../base/blobs/folder.ts";
import { MemoryBlobs } from "../base/blobs/memory-blobs.ts";
import { mapAtMost } from "../base/concurrency.ts";
import { UserError } from "../base/user-error.ts";
import { counted } from "../base/wording.ts";
import { checkAgent } from "../launch/grade/examination.ts";
import type { JudgeSettings } from "../launch/settings/judge-settings.ts";
import type { Job } from "../roles/job.ts";
import { checkJob } from "../roles/judge/check-job.ts";
import { commandJob } from "../roles/judge/command-job.ts";
import { checksOutput } from "../roles/judge/reasons.ts";
import { perform } from "../worker/attempt.ts";
import { firstOf, lastWords } from "./finding.ts";
import type { Session } from "./session.ts";

export const MAX_TRIED_CHECKS = 32;
export const MAX_TRIAL_SECONDS = 20;
const TRIALS_AT_ONCE = 4;
const CONTRACT = "A check must exit 0 and end with a score, also when a file is missing; it reads the judge's mounts";

export type TaskCheck = { task: string } & ({ program: string; files: SourceFile[] } | { command: string });

type Trial = { score: number } | { problem: string } | { isSlow: true };

const programOf = (check: TaskCheck) =>
  "files" in check ? check.files.find(({ path }) => path === check.program) : undefined;

/** Each program once, and then the same programs beside other files. */
async function distinctChecks(checks: TaskCheck[]): Promise<TaskCheck[]> {
  const [programs, folders] = [new Set<string>(), new Set<string>()];
  const [first, later]: [TaskCheck[], TaskCheck[]] = [[], []];
  for (const check of checks) {
    const folder = "files" in check ? await putFolder(digestsOnly, check.files) : check.command;
    if (folders.has(folder)) continue;
    const source = programOf(check)?.source;
    const program = source ? (await digestOfFile(source)).digest : folder;
    (programs.has(program) ? later : first).push(check);
    folders.add(folder);
    programs.add(program);
  }
  return [...first, ...later];
}

async function trialJob(blobs: MemoryBlobs, judge: AgentSettings, check: TaskCheck): Promise<Job> {
  const brief = { task: check.task, output: await putFiles(blobs, new Map()) };
  const own = "files" in check ? { program: check.program, folder: await putFolder(blobs, check.files) } : undefined;
  const agent = { ...checkAgent(judge, own), timeoutSeconds: MAX_TRIAL_SECONDS };
  const both = { own: blobs, main: blobs };
  if ("files" in check) return checkJob(brief, agent, both);
  const rubric: Rubric = { description: "", criteria: [], otherLines: [], command: check.command };
  return commandJob({ ...brief, rubric: await putValue(blobs, rubric) }, agent, both);
}

async function tryCheck(
  session: Session,
  lender: FolderLender,
  judge: AgentSettings,
  check: TaskCheck,
): Promise<Trial> {
  const blobs = new MemoryBlobs();
  const job = await trialJob(blobs, judge, check);
  const { outcome, transcript } = await perform({
    job,
    agent: await session.agentOf(job.settings.kind),
    lender,
    environment: session.location.environment,
    signal: new AbortController().signal,
  });
  if (outcome.kind !== "failed") return { score: outcome.kind === "verdict" ? outcome.score : 0 };
  if (outcome.stoppedAt) return { isSlow: true };
  const printed = transcript?.trajectory ? await checksOutput(blobs, transcript.trajectory) : "";
  const said = printed && `, and its last words were "${lastWords(printed)}"`;
  return { problem: `${check.task}: on an empty output ${outcome.message}${said}` };
}

/** Says how the trials went, or throws the first problem. */
export async function tryChecks(session: Session, { judge }: JudgeSettings, checks: TaskCheck[]): Promise<string> {
  const notExecutable = checks
    .filter((check) => programOf(check)?.executable === false)
    .map((check) => `${check.task}: grading/${programOf(check)?.path} is not executable; run chmod +x on it`);
  if (notExecutable.length > 0) throw new UserError(firstOf(notExecutable));
  const settings = checkAgent(judge);
  const lacks = await (await session.agentOf(settings.kind)).missing(settings, session.location.environment);
  if (lacks.length > 0) throw new UserError(lacks.join("; "));

  const distinct = await distinctChecks(checks);
  const lender = new FolderLender();
  const trials = await mapAtMost(TRIALS_AT_ONCE, distinct.slice(0, MAX_TRIED_CHECKS), (check) =>
    tryCheck(session, lender, judge, check),
  ).finally(() => lender.close());
  const problems = trials.flatMap((trial) => ("problem" in trial ? [trial.problem] : []));
  if (problems.length > 0) throw new UserError(`${firstOf(problems)}. ${CONTRACT}`);

  const scores = trials.flatMap((trial) => ("score" in trial ? [trial.score] : []));
  const generous = scores.filter((score) => score === 1).length;
  const confined = judge.sandbox === "none" ? "with no sandbox" : "in a sandbox";
  return [
    `${scores.length} of ${counted(distinct.length, "distinct check")} scored an empty output, ${confined}`,
    ...(generous > 0 ? [`${generous} gave it full marks`] : []),
    ...(scores.length < trials.length ? [`${trials.length - scores.length} took over ${MAX_TRIAL_SECONDS} s`] : []),
    ...(trials.length < distinct.length ? ["the others were not tried, and --only-tasks chooses which are"] : []),
  ].join("; ");
}
