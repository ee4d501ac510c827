// Grades changes from the user's history as a judging would, with no store and no model.
import type { AgentSettings, Confinement } from "../../events/agent.ts";
import { FolderLender } from "../agents/attempt-folders.ts";
import { keepPrivate } from "../agents/sandbox/private-paths.ts";
import { putValue } from "../base/blobs/blobs.ts";
import { putFiles } from "../base/blobs/folder.ts";
import { MemoryBlobs } from "../base/blobs/memory-blobs.ts";
import { type Git, shortId } from "../base/git.ts";
import { UserError } from "../base/user-error.ts";
import { harnessMatcher } from "../harness/placement.ts";
import { checkAgent } from "../launch/grade/examination.ts";
import type { TrialResult } from "../launch/mine/trial.ts";
import type { Job } from "../roles/job.ts";
import { commandJob, withoutScore } from "../roles/judge/command-job.ts";
import { checksOutput } from "../roles/judge/reasons.ts";
import { PATCH_FILE } from "../roles/solver/deliverables.ts";
import { storedRubric } from "../tasks/pin-rubric.ts";
import { patchBetween } from "../tasks/repository/patches.ts";
import type { RepoSettings } from "../tasks/repository/repo-settings.ts";
import { patchGradingOf } from "../tasks/repository/repository-source.ts";
import { storeRepository } from "../tasks/repository/store-repository.ts";
import { entriesOf } from "../tasks/repository/tree.ts";
import { UserRepository } from "../tasks/repository/user-repository.ts";
import { perform } from "../worker/attempt.ts";
import type { Session } from "./session.ts";

export interface PatchTrial {
  commit: string;
  testsFrom?: string | undefined;
  testPatch?: string | undefined;
  /** The change from `commit` to this one is graded. Without it, no change is. */
  fixFrom?: string | undefined;
  /** In place of the repository's. */
  check?: string | undefined;
}

export type TryPatch = (trial: PatchTrial) => Promise<TrialResult>;

interface TrialSettings extends Confinement, Pick<AgentSettings, "mounts"> {
  repo: RepoSettings;
  /** All the commits that a trial may start from. */
  commits: string[];
  signal?: AbortSignal | undefined;
}

/** A solver's patch holds none of the harness's files, so a commit that needs them is no task. */
async function asSolversPatch(git: Git, commit: string, fixed: string): Promise<Uint8Array> {
  const isOfHarness = harnessMatcher((await entriesOf(git, commit)).map(({ path }) => path));
  return patchBetween(git, commit, fixed, (path) => !isOfHarness(path));
}

export async function withPatchTrials<Result>(
  session: Session,
  { repo, mounts = repo.mounts, commits, signal = new AbortController().signal, ...confinement }: TrialSettings,
  use: (tryPatch: TryPatch) => Promise<Result>,
): Promise<Result> {
  const { environment } = session.location;
  const settings = { ...checkAgent({ ...confinement, mounts }), timeoutSeconds: repo.checkSeconds };
  const agent = await session.agentOf(settings.kind);
  const [lack] = await agent.missing(settings, environment, signal);
  signal.throwIfAborted();
  if (lack) throw new UserError(lack);
  const user = await UserRepository.open(repo.path, environment, repo.setup?.files);
  keepPrivate(await user.folders());
  await user.checkSize(commits);
  const stored = new MemoryBlobs();
  const repository = {
    repositories: await session.repositories(),
    blobs: stored,
    digest: await storeRepository(stored, user, { commits }),
  };
  const lender = new FolderLender();

  async function tryPatch({ fixFrom, check: command = repo.check, ...revisions }: PatchTrial): Promise<TrialResult> {
    const blobs = new MemoryBlobs();
    const patched = await patchGradingOf(user, repo, { place: shortId(revisions.commit), ...revisions });
    const rubric = await putValue(
      blobs,
      await storedRubric(blobs, { description: "", criteria: [], otherLines: [], command, patched }),
    );
    const patch = fixFrom && (await asSolversPatch(user.git, revisions.commit, fixFrom));
    const output = await putFiles(blobs, new Map(patch ? [[PATCH_FILE, patch]] : []));
    const job = commandJob({ task: "check", output, rubric }, settings, { own: blobs, main: blobs });
    let isTimedOut = false;
    const conclude: Job["conclude"] = (aftermath) => {
      isTimedOut = aftermath.ending.kind === "stopped";
      return job.conclude(aftermath);
    };
    const { outcome, transcript } = await perform({
      job: { ...job, conclude },
      agent,
      lender,
      environment,
      signal,
      repository,
    });
    if (outcome.kind === "failed") return { kind: "ungraded", message: outcome.message };
    const printed = transcript?.trajectory ? withoutScore(await checksOutput(blobs, transcript.trajectory)) : "";
    const hasPassed = outcome.kind === "verdict" && outcome.score === 1;
    return { kind: isTimedOut ? "timed-out" : hasPassed ? "passed" : "failed", printed };
  }

  return use(tryPatch).finally(() => lender.close());
}
