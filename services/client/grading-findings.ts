// Finds grading that cannot work. That stops no run, so this is where a user hears of it before paying for one.
import type { AgentSettings } from "../../events/agent.ts";
import type { Digest } from "../../events/digest.ts";
import { sayOfGrade } from "../../events/grade/reasons.ts";
import type { RefinePins } from "../../events/refine/events.ts";
import { gradedBy, type Rubric } from "../../events/rubric.ts";
import { getText, putValue } from "../base/blobs/blobs.ts";
import { putFiles } from "../base/blobs/folder.ts";
import { MemoryBlobs } from "../base/blobs/memory-blobs.ts";
import { refusal } from "../base/refusal.ts";
import { UserError } from "../base/user-error.ts";
import { counted, figure, oneLine } from "../base/wording.ts";
import { filesOf } from "../harness/texts.ts";
import { whyUngradable } from "../launch/grade/examination.ts";
import { pinJudge } from "../launch/grade/prepare.ts";
import { checkPriced } from "../launch/priced.ts";
import type { PreparedLaunch } from "../launch/refine/prepare.ts";
import { hasOwnJudge, type JudgeSettings, loadJudgeSettings } from "../launch/settings/judge-settings.ts";
import type { RunOptions } from "../launch/settings/settings.ts";
import type { Job } from "../roles/job.ts";
import { judgeJob } from "../roles/judge/job.ts";
import type { TaskRef } from "../tasks/task-source.ts";
import { type TaskCheck, tryChecks } from "./check-trials.ts";
import { type Finding, finding, firstOf } from "./finding.ts";
import { tryRepository } from "./repository-trials.ts";
import type { Session } from "./session.ts";

/** Says how an agent stands on this machine, or throws what it lacks. A live look also runs the job. */
export type AgentLook = (agent: AgentSettings, jobOf: (limited: AgentSettings) => Promise<Job>) => Promise<string>;

async function surveyRubrics({ source, stream }: PreparedLaunch) {
  const survey = {
    problems: [] as string[],
    checks: [] as TaskCheck[],
    patched: [] as TaskRef[],
    judged: 0,
    compared: 0,
    verified: 0,
  };
  for (const task of stream) {
    const rubric = await source.rubric?.(task);
    if (!rubric) continue;
    const reason = whyUngradable(rubric);
    if (reason) survey.problems.push(`${task.id}: ${sayOfGrade(reason)}`);
    else if (rubric.patched) survey.patched.push(task);
    else if (rubric.check) survey.checks.push({ task: task.id, ...rubric.check });
    else if (rubric.command !== undefined) survey.checks.push({ task: task.id, command: rubric.command });
    else survey[gradedBy(rubric) === "rubric" ? "judged" : rubric.verified ? "verified" : "compared"]++;
  }
  return survey;
}

/** A real question under the real prompt, so the reply must hold a verdict. Either one will do. */
async function tinyQuestion(blobs: MemoryBlobs, prompt: Digest, agent: AgentSettings): Promise<Job> {
  const criteria = [{ conditions: ["The work holds a greeting."], weight: 1 }];
  const rubric = await putValue(blobs, { description: "", criteria, otherLines: [] } satisfies Rubric);
  const output = await putFiles(blobs, filesOf([["note.txt", "Hello.\n"]]));
  const brief = { role: "judge", task: "check", output, rubric, criterion: 0, prompt } as const;
  return judgeJob(brief, agent, { own: blobs, main: blobs });
}

/** A program may know what to reply without being told. A model cannot. */
function checkPrompt(prompt: string, { kind }: AgentSettings): void {
  const [placeholder] = /\{\{[^{}]+\}\}/.exec(prompt) ?? [];
  if (placeholder) {
    const problem = `${oneLine(placeholder)} would be sent as it is`;
    throw refusal("judge.md", `${problem}; remove it, since the task, the work and the criterion follow the prompt`);
  }
  if (kind !== "command" && !/<verdict>|\bverdict\W{1,3}tag/i.test(prompt)) {
    throw refusal("judge.md", "does not ask for a verdict; ask for pass or fail inside <verdict> tags");
  }
}

async function lookAtJudge({ location }: Session, settings: JudgeSettings, look: AgentLook): Promise<string> {
  if (settings.budgetUsd !== null) checkPriced({ judge: settings.judge });
  const blobs = new MemoryBlobs();
  const { agent, prompt } = await pinJudge(location, settings, blobs);
  checkPrompt(await getText(blobs, prompt), agent);
  return look(agent, (limited) => tinyQuestion(blobs, prompt, limited));
}

export async function gradingFindings(
  session: Session,
  // `--model` names the solver's model here, and the judge's only in `judge`.
  { model, ...options }: RunOptions,
  prepared: PreparedLaunch,
  pins: RefinePins,
  look: AgentLook,
): Promise<Finding[]> {
  const { problems, checks, patched, judged, compared, verified } = await surveyRubrics(prepared);
  const settings = () => loadJudgeSettings(session.location, options, session.cwd, pins);
  const findings: Promise<Finding>[] = [];
  if (
    judged > 0 ||
    (checks.length + patched.length + compared + verified === 0 && (await hasOwnJudge(session.location)))
  ) {
    findings.push(finding("judge", async () => lookAtJudge(session, await settings(), look)));
  }
  const usable = judged + checks.length + patched.length + compared + verified;
  if (usable + problems.length > 0) {
    const tasks = counted(prepared.stream.length, "task");
    findings.push(
      finding("rubrics", async () => {
        if (problems.length > 0) throw new UserError(firstOf(problems));
        const how = verified > 0 ? "a verifier" : `${compared > 0 ? "an expected reply, " : ""}a rubric or check`;
        return `${figure(usable)} of ${tasks} ${usable === 1 ? "has" : "have"} ${how}`;
      }),
    );
  }
  if (checks.length > 0) findings.push(finding("checks", async () => tryChecks(session, await settings(), checks)));
  if (prepared.source.repository)
    findings.push(finding("repository", async () => tryRepository(session, prepared, await settings(), patched)));
  return Promise.all(findings);
}
