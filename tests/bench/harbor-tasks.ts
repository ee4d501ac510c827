// Compares, field by field, how harness2 and Harbor read every task under some folders:
//   HARBOR_PYTHON=/path/to/python node --import tsx tests/bench/harbor-tasks.ts [FOLDER...]
// With no folder it takes all the tests' own variations.
import { resolve } from "node:path";
import { findHarborFolders } from "../../services/tasks/harbor/find.ts";
import { harborPython } from "../support/harbor-python.ts";
import { compareWithHarbor } from "../tasks/harbor/agreement.ts";
import { writeHarborTasks } from "../tasks/harbor/fixtures.ts";
import { CASES, GRID } from "../tasks/harbor/variations.ts";

const python = harborPython();
const named = process.argv.slice(2);
const roots = named.length > 0 ? named : [writeHarborTasks({ ...[...CASES, ...GRID] })];
const folders = roots.flatMap((root) => findHarborFolders(resolve(root)).map((task) => task.directory));
if (!python || folders.length === 0) {
  console.error(python ? "Name folders that hold Harbor tasks." : "Name a Python that has Harbor in HARBOR_PYTHON.");
  process.exit(2);
}
const results = await compareWithHarbor(python, folders);
for (const { folder, cause, differences } of results) {
  if (cause && named.length > 0) console.log(`left out  ${folder}: ${cause}`);
  for (const difference of differences) console.log(`DIFFERS   ${folder}: ${difference}`);
}
const leftOut = results.filter(({ cause }) => cause).length;
const differing = results.filter(({ differences }) => differences.length > 0).length;
console.log(`${results.length} tasks, ${leftOut} left out, ${differing} read differently`);
process.exitCode = differing > 0 ? 1 : 0;
