import { join } from "node:path";
import { scratch } from "../../support/scratch.ts";
import { writeFiles } from "../benchmarks/fixtures.ts";

const USUAL = {
  "task.toml": "",
  "instruction.md": "Write hello to /app/hello.txt.\n",
  "environment/Dockerfile": "FROM scratch\n",
  "tests/test.sh": "echo 1 > /logs/verifier/reward.txt\n",
  "solution/solve.sh": "echo hello > /app/hello.txt\n",
};

/** Each task is its task.toml, or the files in which it differs from the usual. Null leaves a file out. */
export function writeHarborTasks(tasks, root = scratch("harbor")): string {
  for (const [name, own] of Object.entries(tasks)) {
    const files = Object.entries({ ...USUAL, ...(typeof own === "string" ? { "task.toml": own } : own) });
    writeFiles(join(root, name), Object.fromEntries(files.filter(([, content]) => content !== null)));
  }
  return root;
}
