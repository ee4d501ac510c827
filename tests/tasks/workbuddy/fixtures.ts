// A data set of our own in WorkBuddy's layout. None of its real data was at hand.
import { join } from "node:path";
import { datasetName } from "../../../services/tasks/workbuddy/subsets.ts";
import { scratch } from "../../support/scratch.ts";
import { writeFiles } from "../benchmarks/fixtures.ts";
import { writeHarborTasks } from "../harbor/fixtures.ts";

export function workBuddyTask(category: string, more = ""): string {
  const metadata = `[metadata]\nsource_case = "own"\ncategory = "${category}"\nrole = "${category}-role"`;
  return `${metadata}\n[agent]\ntimeout_sec = 30\n[verifier]\ntimeout_sec = 40\n${more}`;
}

const TASKS = { zinc: workBuddyTask("docs"), tin: workBuddyTask("docs"), lead: workBuddyTask("files") };

/** Gives the folder of subsets. */
export function writeWorkBuddy(subset, { root = scratch("wb"), tasks = TASKS, files = {} } = {}): string {
  const name = datasetName(subset);
  writeFiles(join(root, name), {
    "dataset.toml": `[dataset]\nid = "${name}"\nversion = "1.0"\n[verifier]\nschema = "workbuddy.verifier.v1"\nengine = "composite"\n`,
    "shared/verifier/plugin.py": "",
    ...files,
  });
  writeHarborTasks(tasks, join(root, name, "tasks"));
  return root;
}
