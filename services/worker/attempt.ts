import { tmpdir } from "node:os";
import { join } from "node:path";
import { confinementOf, NO_SPEND, UNKNOWN_SPEND } from "../../events/agent.ts";
import type { Sent } from "../../events/call-events.ts";
import type { Outcome } from "../../events/outcome.ts";
import { type Step, withTexts } from "../../events/trajectory.ts";
import type { ReportCall } from "../../events/work.ts";
import type { Agent, AgentCall, AgentResult } from "../agents/agent.ts";
import type { AttemptFolders, FolderLender } from "../agents/attempt-folders.ts";
import { SandboxError } from "../agents/container/engine.ts";
import { failed, INTERRUPTED } from "../agents/ending.ts";
import { openSandbox } from "../agents/sandbox/open.ts";
import type { Sandbox } from "../agents/sandbox/sandbox.ts";
import { putText } from "../base/blobs/blobs.ts";
import { writeFolder } from "../base/blobs/folder.ts";
import { isOutOfRoom } from "../base/disk.ts";
import type { Environment } from "../base/environment.ts";
import { keepOutOfLog, logFailure } from "../base/logger.ts";
import { maskedBlobs } from "../base/secrets/masked-blobs.ts";
import { Secrets } from "../base/secrets/secrets.ts";
import { messageOf } from "../base/user-error.ts";
import { Checkouts, type RepositoryAccess } from "../checkouts/checkouts.ts";
import { SetupError } from "../checkouts/setup.ts";
import { EvidenceError } from "../roles/evidence/evidence-error.ts";
import type { Job, Preparation } from "../roles/job.ts";
import { TrajectoryFile } from "../roles/trajectory-file.ts";
import { OutageError, StoreFullError } from "../store/errors.ts";
import { blamed } from "./blame.ts";
import { checkedResult } from "./checked-result.ts";
import { runWithinFolders } from "./folder-watch.ts";
import { fullDisk, isDiskFull } from "./full-disk.ts";
import { SentTexts } from "./sent-texts.ts";
import type { Slices } from "./slices.ts";

export interface Attempt {
  job: Job;
  agent: Agent;
  lender: FolderLender;
  environment: Environment;
  signal: AbortSignal;
  /** Hears each step, with secrets masked. */
  onStep?(step: Step): void;
  onUnderWay?(tools: Step[]): void;
  /** Hears what has been sent so far, each time that more of it is stored. */
  onSent?(sent: Sent): void;
  slices?: Slices;
  /** Set in a launch whose tasks work in a repository. */
  repository?: RepositoryAccess | undefined;
}

export type AttemptResult = Pick<ReportCall, "outcome" | "spend" | "transcript">;

export function withoutCall(outcome: Outcome): AttemptResult {
  return { outcome, spend: NO_SPEND, transcript: null };
}

function failureOf(error: unknown): Outcome {
  const failure = failed("error", messageOf(error));
  if (error instanceof StoreFullError) return { ...failure, failure: "disk-full" };
  if (error instanceof OutageError) return { ...failure, failure: "interrupted" };
  if (error instanceof SetupError || error instanceof SandboxError) return { ...failure, failure: "setup" };
  if (error instanceof EvidenceError) return { ...failure, failure: "evidence" };
  return isOutOfRoom(error) || isDiskFull(tmpdir()) ? fullDisk() : failure;
}

/** A container that ends under its agent is that agent's failure, and no fault of the setup. */
function failureAfterCall(error: unknown): Outcome {
  return error instanceof SandboxError ? failed("error", error.message) : failureOf(error);
}

/** Problems and messages quote the agent's files and its last words. */
function cleaned(outcome: Outcome, clean: (text: string) => string): Outcome {
  if (outcome.kind === "edit") return { ...outcome, problems: outcome.problems.map(clean) };
  if (outcome.kind === "rollout" && outcome.leftOut) {
    return { ...outcome, leftOut: { ...outcome.leftOut, first: outcome.leftOut.first.map(clean) } };
  }
  return outcome.kind === "failed" ? { ...outcome, message: clean(outcome.message) } : outcome;
}

/** Builds the workspace, runs the agent and stores what it left. Whatever goes wrong is a result, with its spend. */
export function perform(attempt: Attempt): Promise<AttemptResult> {
  const { job, agent, environment, signal, repository } = attempt;
  return attempt.lender
    .lend(async (folders) => {
      const checkouts = repository && new Checkouts(repository, folders, confinementOf(job.settings), signal);
      let sandbox: Sandbox | undefined;
      try {
        if (job.settings.files) await writeFolder(job.blobs, job.settings.files, folders.files);
        const preparation = await job.prepare(folders.workspace, checkouts);
        if (signal.aborted) return withoutCall(INTERRUPTED);
        const site = { settings: preparation.settings ?? job.settings, folders, environment, signal };
        const programs = agent.programs?.(site.settings, job.role);
        if (job.openSandbox) sandbox = await job.openSandbox(site, programs ?? []);
        else if (programs) sandbox = await openSandbox(site, programs);
        return await callAgent(attempt, folders, { ...preparation, sandbox }, checkouts);
      } finally {
        if (sandbox) attempt.lender.clearUp(sandbox.close());
        await checkouts?.release();
      }
    })
    .catch((error: unknown) => withoutCall(signal.aborted ? INTERRUPTED : failureOf(error)));
}

async function callAgent(
  attempt: Attempt,
  folders: AttemptFolders,
  preparation: Preparation & Pick<AgentCall, "sandbox">,
  checkouts?: Checkouts,
): Promise<AttemptResult> {
  const { job, agent, environment, signal, slices } = attempt;
  const { prompt, settings = job.settings } = preparation;
  const named = [settings.apiKeyEnv, ...settings.env];
  const secrets = new Secrets(environment, named);
  keepOutOfLog(environment, named);
  const blobs = maskedBlobs(job.blobs, secrets);
  const { role, mode, label, task } = job;
  // The attempt's own folder has a random name, which would make equal behaviour look different.
  const clean = (text: string) => secrets.maskText(text.replaceAll(folders.root, ""));
  const trajectory = new TrajectoryFile(join(folders.root, "trajectory.jsonl"), clean, attempt.onStep);
  const record = trajectory.record.bind(trajectory);
  const preview = (lines: string) => attempt.onStep?.({ type: "output", text: clean(lines) });
  const unstored = (what: string) => (error: unknown) =>
    logFailure("warn", `a ${what} could not be stored`, { task, role })(error) ?? null;
  const showUnderWay = (tools: Step[]) => attempt.onUnderWay?.(tools.map((tool) => withTexts(tool, clean)));
  const sent = new SentTexts(prompt, (text) => putText(blobs, text).catch(unstored("prompt")), attempt.onSent);
  const noteOpening = role === "judge" ? undefined : sent.add.bind(sent);
  const hooks = { record, preview, showUnderWay, noteOpening, askForSlice: slices?.ask.bind(slices) };
  const call = { ...preparation, ...hooks, role, mode, label, task, settings, folders, environment, signal };
  const result = await runWithinFolders(agent, call).then(
    checkedResult,
    (error): AgentResult => ({ ending: failed("error", messageOf(error)), reply: "", spend: UNKNOWN_SPEND }),
  );
  const { reply, spend } = result;
  const ending = blamed(result.ending, spend, signal);
  const aftermath = { ending, reply: clean(reply), spend, blobs, trajectory, workspace: folders.workspace, checkouts };
  const storeSteps = () => trajectory.store(blobs).catch(unstored("trajectory"));
  const [outcome, allSent, steps] = await Promise.all([
    // On a full disk even an agent that says it finished may have left half a file.
    isDiskFull(tmpdir())
      ? fullDisk()
      : job.conclude(aftermath).catch((error) => (signal.aborted ? INTERRUPTED : failureAfterCall(error))),
    sent.all(),
    job.addsSteps ? null : storeSteps(),
  ]);
  const stored = outcome.kind === "rollout" ? outcome.trajectory : (steps ?? (await storeSteps()));
  return {
    outcome: cleaned(outcome, clean),
    spend: job.free ? NO_SPEND : (slices?.bounded(spend) ?? spend),
    transcript: { ...allSent, trajectory: stored },
  };
}
