// Walks a history, the newest commit first, and settles each commit: at sight, from memory or by trial.
import type { Confinement } from "../../events/agent.ts";
import { digestOf } from "../../events/digest.ts";
import { shortId } from "../base/git.ts";
import { UserError } from "../base/user-error.ts";
import { counted } from "../base/wording.ts";
import { evidenceOf } from "../launch/mine/description.ts";
import { BROKEN, type Drop } from "../launch/mine/drops.ts";
import { type Commit, dropAtSight, readCommits } from "../launch/mine/history.ts";
import { MAX_BROKEN_IN_A_ROW } from "../launch/mine/limits.ts";
import type { Fact, MiningMemory } from "../launch/mine/memory.ts";
import { subjectOf } from "../launch/mine/message.ts";
import type { MinedList, MinedTask } from "../launch/mine/mined-list.ts";
import { tryCommit } from "../launch/mine/trial.ts";
import type { RepoSettings } from "../tasks/repository/repo-settings.ts";
import { testMatcher } from "../tasks/repository/test-files.ts";
import type { UserRepository } from "../tasks/repository/user-repository.ts";
import type { Describe } from "./describing.ts";
import { type TryPatch, withPatchTrials } from "./patch-trials.ts";
import type { Session } from "./session.ts";

/** Commits that are read, and packed for their trials, together. */
const COMMITS_AT_ONCE = 200;

export interface DroppedCommit extends Drop {
  commit: string;
  subject: string;
}

export interface MiningProgress {
  commit: string;
  subject: string;
  /** Such as "check 2 of 4". */
  step: string;
  /** How many of the commits in reach have been settled, and kept. */
  settled: number;
  total: number;
  kept: number;
}

export interface MineHooks {
  /** Stops the mining, which keeps all that it has settled. */
  signal?: AbortSignal;
  onProgress?(progress: MiningProgress): void;
  onKept?(task: MinedTask): void;
  onDropped?(commit: DroppedCommit): void;
}

export interface Findings {
  status: "done" | "paused" | "interrupted";
  /** Why it paused. */
  reason: string | null;
  /** With those that the list held already. */
  kept: MinedTask[];
  dropped: DroppedCommit[];
  /** How many of `kept` are new to the list. */
  added: number;
  /** Older commits that were not looked at. */
  left: number;
}

interface Site {
  confinement: Confinement;
  session: Session;
  repository: UserRepository;
  repo: RepoSettings;
  list: MinedList;
  memory: MiningMemory;
  describe: Describe | undefined;
  max: number;
  /** What was dropped before counts as unknown. */
  retry: boolean;
}

/** Ends the walk, with no verdict on the commit in hand. */
class Pause extends Error {}

const parentOf = ({ parents: [parent = ""] }: Commit) => parent;

export class Miner {
  readonly #kept: MinedTask[] = [];
  readonly #dropped: DroppedCommit[] = [];
  #total = 0;
  #added = 0;
  #brokenInARow = 0;

  constructor(
    private readonly site: Site,
    private readonly hooks: MineHooks & { signal: AbortSignal },
  ) {}

  async mine(names: string[]): Promise<Findings> {
    const { repository, repo, list, memory } = this.site;
    this.#total = names.length;
    // A user who deletes the whole list wants a new one.
    if (list.wasEmpty) await memory.remember("listed", list.file, []);
    let reason: string | null = null;
    try {
      for (let start = 0; start < names.length && !this.#isFull; start += COMMITS_AT_ONCE) {
        const page = names.slice(start, start + COMMITS_AT_ONCE);
        await this.#minePage(await readCommits(repository.git, page, testMatcher(repo.tests)));
      }
    } catch (error) {
      // Ctrl-C also reaches git, which then fails.
      if (!(error instanceof Pause || this.hooks.signal.aborted)) throw error;
      if (error instanceof Pause && !this.hooks.signal.aborted) reason = error.message;
    }
    const status = reason ? "paused" : this.hooks.signal.aborted ? "interrupted" : "done";
    const left = this.#total - this.#settled;
    return { status, reason, kept: this.#kept, dropped: this.#dropped, added: this.#added, left };
  }

  get #isFull(): boolean {
    return this.#kept.length >= this.site.max;
  }

  get #settled(): number {
    return this.#kept.length + this.#dropped.length;
  }

  async #minePage(commits: Commit[]): Promise<void> {
    const { session, repo, confinement, list } = this.site;
    const drops = new Map<Commit, Drop | undefined>();
    for (const commit of commits) drops.set(commit, await this.#dropUntried(commit));
    const isOpen = (commit: Commit) => !drops.get(commit) && !list.rowOf(commit.name);
    const settleAll = async (tryPatch?: TryPatch) => {
      for (const commit of commits) if (!this.#isFull) await this.#settle(commit, drops.get(commit), tryPatch);
    };
    if (commits.filter(isOpen).every((commit) => this.#recalledTrial(commit))) return settleAll();
    // Settled commits are named too, so that a mining that goes on uses the same setups.
    const starts = commits.filter((commit) => !drops.get(commit)).map(parentOf);
    await withPatchTrials(session, { repo, ...confinement, commits: starts, signal: this.hooks.signal }, settleAll);
  }

  async #dropUntried(commit: Commit): Promise<Drop | undefined> {
    const { repository, list, memory, describe, retry } = this.site;
    this.hooks.signal.throwIfAborted();
    const drop = dropAtSight(commit);
    if (drop || list.rowOf(commit.name)) return drop;
    if (!retry && memory.recall("listed", list.file)?.includes(shortId(commit.name))) return { reason: "removed" };
    if (!commit.message && !describe) return { reason: "no-message" };
    try {
      await repository.factsOf(parentOf(commit));
      return undefined;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { reason: "no-checkout", detail: error.message };
    }
  }

  async #settle(commit: Commit, drop: Drop | undefined, tryPatch: TryPatch | undefined): Promise<void> {
    const { list, memory } = this.site;
    this.hooks.signal.throwIfAborted();
    const row = list.rowOf(commit.name);
    const verdict = row ?? drop ?? (await this.#examine(commit, tryPatch));
    if ("reason" in verdict) {
      const dropped = { commit: commit.name, subject: subjectOf(commit.message), ...verdict };
      this.#dropped.push(dropped);
      return this.hooks.onDropped?.(dropped);
    }
    const task = { id: shortId(commit.name), ...verdict, commit: parentOf(commit), testsFrom: commit.name };
    if (!row) {
      await list.add(task);
      await memory.remember("listed", list.file, [...(memory.recall("listed", list.file) ?? []), task.id]);
      this.#added += 1;
    }
    this.#kept.push(task);
    this.hooks.onKept?.(task);
  }

  async #examine(commit: Commit, tryPatch: TryPatch | undefined): Promise<Fact<"description">> {
    const { repository, memory, describe } = this.site;
    const trial = this.#recalledTrial(commit) ?? (await this.#try(commit, tryPatch));
    if ("reason" in trial) return trial;
    if (!describe) return { request: commit.message };
    const known = this.#unlessRetried(memory.recall("description", commit.name));
    if (known) return known;
    this.#report(commit, "describing");
    const evidence = await evidenceOf(repository.git, commit, trial.printed);
    const described = await describe(commit.name, evidence);
    if ("pause" in described) throw new Pause(described.pause);
    return described;
  }

  async #try(commit: Commit, tryPatch: TryPatch | undefined): Promise<Fact<"trial">> {
    if (!tryPatch) throw new Error("a commit needs a trial that was not foreseen");
    if (this.#brokenInARow === MAX_BROKEN_IN_A_ROW) {
      throw new Pause(`the tests could not be made to pass at ${counted(MAX_BROKEN_IN_A_ROW, "commit")} in a row`);
    }
    const start = { commit: parentOf(commit), testsFrom: commit.name };
    const trial = await tryCommit(async (isChanged, step) => {
      this.#report(commit, step);
      const result = await tryPatch(isChanged ? { ...start, fixFrom: commit.name } : start);
      // A check that was stopped says nothing of its commit.
      this.hooks.signal.throwIfAborted();
      return result;
    });
    await this.site.memory.remember("trial", this.#trialKey(commit), trial);
    this.#brokenInARow = "reason" in trial && BROKEN.includes(trial.reason) ? this.#brokenInARow + 1 : 0;
    return trial;
  }

  #trialKey({ name }: Commit): string {
    const { path, ...settings } = this.site.repo;
    const { sandbox, image, caps } = this.site.confinement;
    return digestOf([name, JSON.stringify(settings), sandbox, ...[image, caps].filter(Boolean)]);
  }

  #recalledTrial(commit: Commit): Fact<"trial"> | undefined {
    return this.#unlessRetried(this.site.memory.recall("trial", this.#trialKey(commit)));
  }

  #unlessRetried<Known extends object>(known: Known | undefined): Known | undefined {
    return known && "reason" in known && this.site.retry ? undefined : known;
  }

  #report(commit: Commit, step: string): void {
    const counts = { settled: this.#settled, total: this.#total, kept: this.#kept.length };
    this.hooks.onProgress?.({ commit: commit.name, subject: subjectOf(commit.message), step, ...counts });
  }
}
