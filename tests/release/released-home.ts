import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { extract } from "tar";
import { connect } from "../../services/client/index.ts";
import { scratch } from "../support/scratch.ts";
import { FOLDER } from "./released-run.ts";

export const HOME = join(FOLDER, "home.tar.gz");
export const HOME_EXPECTED = join(FOLDER, "home.json");

/** The flags that each run of the home was last launched with. */
export const LAUNCHED = {
  paused: {
    k: 2,
    mode: "parallel,sequential",
    control: "best-of-n",
    onlyTasks: "fruit/apples,fruit/pears,nuts/pecans",
  },
  capped: { k: 2, onlyDomains: "fruit", budgetUsd: 0.3 },
  "half-judged": { budgetUsd: 5 },
  lender: { onlyDomains: "fruit", library: "orchard" },
  borrower: { onlyDomains: "fruit", library: "orchard", pool: "with-base" },
};

/** A project's folder, whose agent notes each call that it gets. */
export function projectIn(directory: string) {
  const { PATH, HARNESS2_NATS_SERVER } = process.env;
  const CALLS = join(scratch("calls"), "calls");
  const environment = (MISHAPS = "none") => ({ PATH, HARNESS2_NATS_SERVER, CALLS, MISHAPS });
  const calls = () => (existsSync(CALLS) ? readFileSync(CALLS, "utf8").trimEnd().split("\n") : []);
  return {
    directory,
    environment,
    calls,
    results: (run: string) => join(directory, "runs", run),
    connect: (run?: string) => connect({ cwd: directory, run, environment: environment() }),
    /** The calls that `work` leads to. */
    async callsOf(work: () => Promise<unknown>) {
      rmSync(CALLS, { force: true });
      await work();
      return calls().sort();
    },
  };
}

/** A copy of the project, with its store, as the first release left it. */
export async function releasedHome() {
  const directory = scratch("released-home");
  await extract({ file: HOME, cwd: directory });
  return projectIn(directory);
}

/** How each run is taken up again. */
export const GOING_ON = {
  paused: (client) => client.resume({ concurrency: 1 }),
  capped: (client) => client.resume({ concurrency: 1, budgetUsd: 5 }),
  "half-judged": (client) => client.judge(),
  lender: (client) => client.run(LAUNCHED.lender),
  borrower: (client) => client.run(LAUNCHED.borrower),
};
