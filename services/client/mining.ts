import { resolve } from "node:path";
import { z } from "zod";
import type { Tally } from "../../events/agent.ts";
import { dollarAmount, text, toggle, wholeNumber } from "../base/parsing/fields.ts";
import { refusal } from "../base/refusal.ts";
import { commitNames } from "../launch/mine/history.ts";
import { MiningMemory } from "../launch/mine/memory.ts";
import { MinedList } from "../launch/mine/mined-list.ts";
import { readConfinement } from "../launch/settings/confinement.ts";
import { CONFIG_NAME } from "../launch/settings/location.ts";
import { parseFlags, RUN_FIELDS } from "../launch/settings/run-options.ts";
import { loadSettings, loadTaskSettings } from "../launch/settings/settings.ts";
import { readSettingsFile } from "../launch/settings/settings-file.ts";
import { addTo } from "../projections/spend.ts";
import { MAX_TASKS } from "../tasks/limits.ts";
import { UserRepository } from "../tasks/repository/user-repository.ts";
import { describer } from "./describing.ts";
import { type Findings, type MineHooks, Miner } from "./miner.ts";
import type { Session } from "./session.ts";

export type { DroppedCommit, MineHooks, MiningProgress } from "./miner.ts";

const DEFAULT_MAX = 50;
const DEFAULT_LIST = "tasks.jsonl";

const MineFlags = z
  .object({
    file: text,
    since: text,
    max: wholeNumber(1, MAX_TASKS),
    describe: toggle,
    budgetUsd: dollarAmount,
    retry: toggle,
    sandbox: RUN_FIELDS.sandbox,
  })
  .partial();
export type MineOptions = z.input<typeof MineFlags>;

export interface Mining extends Findings {
  file: string;
  /** What describing cost this time, and in all in this home. */
  spend: { now: Tally; total: Tally };
}

export async function mine(session: Session, options: MineOptions, hooks: MineHooks): Promise<Mining> {
  const { location, cwd } = session;
  const { since, max = DEFAULT_MAX, retry = false, budgetUsd, ...flags } = parseFlags(MineFlags, options);
  if (budgetUsd !== undefined && !flags.describe) throw refusal("--budget-usd", "only --describe spends; remove it");
  const settingsFile = await readSettingsFile(location.configFile);
  const { values, placeOf } = settingsFile;
  const { repo, tasks, columns } = await loadTaskSettings(location, {}, cwd);
  if (!repo) {
    const fix = location.configFile ? 'add "repo: { path: ., check: COMMAND }"' : 'run "harness2 init" at its top';
    throw refusal(location.configFile ?? CONFIG_NAME, `mine needs the settings of a git repository; ${fix}`);
  }
  if (!repo.check) throw refusal(placeOf(["repo"]), 'mine needs the command that runs the tests; add "check: COMMAND"');
  const usual = values.tasks ? tasks : resolve(location.projectDirectory, DEFAULT_LIST);
  const file = flags.file ? resolve(cwd, flags.file) : usual;

  const repository = await UserRepository.open(repo.path, location.environment, repo.setup?.files);
  await repository.factsOf(await repository.commitOf("HEAD", "repo.path"));
  const names = await commitNames(repository.git, since && (await repository.commitOf(since, "--since")));
  const confinement = await readConfinement(settingsFile, flags, {
    projectDirectory: location.projectDirectory,
    tasks,
  });
  const { signal = new AbortController().signal } = hooks;
  const memory = await MiningMemory.open(location.home);
  try {
    const list = new MinedList(file, columns);
    const settings = flags.describe && (await loadSettings(location, { sandbox: confinement.sandbox, budgetUsd }, cwd));
    const describe = settings ? await describer(session, settings, memory, signal) : undefined;
    const before = memory.spend;
    const site = { session, repository, repo, confinement, list, memory, describe, max, retry };
    const findings = await new Miner(site, { ...hooks, signal }).mine(names);
    const spend = { now: memory.spend, total: memory.spend };
    addTo(spend.now, before, -1);
    if (findings.kept.length > 0 && file !== tasks) session.notice(`To use these tasks, pass --tasks ${file}.`);
    return { file, ...findings, spend };
  } finally {
    memory.close();
  }
}
