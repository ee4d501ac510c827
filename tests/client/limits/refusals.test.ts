import { linkSync, truncateSync } from "node:fs";
import { execa } from "execa";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { MAX_K } from "../../../events/refine/terms.ts";
import { MAX_INPUT_ENTRIES } from "../../../services/tasks/limits.ts";
import { compiledProgram } from "../../support/programs.ts";
import { newProject } from "../../support/project.ts";
import { scratch } from "../../support/scratch.ts";
import { startScriptedAgent } from "../../support/scripted-agent.ts";

/** Sparse, and far too large to read within the caps. */
const huge = (path, settings = {}) => {
  return (project) => {
    project.configure(settings);
    project.write(path, "text\n");
    truncateSync(project.path(path), 500 * 2 ** 30);
  };
};

function crowd(project) {
  const input = (name) => project.path("tasks/tax/a/input", name);
  for (let index = 0; index < MAX_INPUT_ENTRIES; index++) linkSync(input("numbers.txt"), input(`${index}`));
}

/** Nine lines that stand for a billion values. */
const ALIASES = Array.from({ length: 9 }, (_, n) => `a${n}: &a${n} [${Array(10).fill(n ? `*a${n - 1}` : "x")}]`);

const CASES = [
  [(project) => project.configure({ k: MAX_K + 1 }), /k: .*32/],
  [(project) => project.configure({ concurrency: 1e9 }), /concurrency: .*1,?024/],
  [huge("harness2.yaml"), /harness2\.yaml: .*limit is 262144/],
  [(project) => project.write("harness2.yaml", ALIASES.join("\n")), /harness2\.yaml: .*alias/],
  [(project) => project.write("harness2.yaml", `k: ${"[".repeat(10_000)}`), /harness2\.yaml:1: .*nest/],
  [(project) => project.write("harness2.yaml", "- a\n".repeat(60_000)), /harness2\.yaml: has over 50000 keys/],
  [huge(".env"), /\.env: .*limit is 1048576/],
  [huge("tasks/tax/a/task.md"), /task\.md: .*limit is 1048576/],
  [huge("tasks/tax/a/input/film.mov"), /input: holds over 2 GiB/],
  [crowd, /input: holds over 10000 files/],
  [(project) => project.write(`tasks/tax/a/input/${"d/".repeat(33)}a`, ""), /more than 32 folders deep/],
  [(project) => project.addTask(`${"d/".repeat(12)}a`), /more than 8 folders deep/],
  [huge("prompts/solve.md", { prompts: "prompts" }), /solve\.md: .*65,536 bytes/],
  [huge("harness/memory.md"), /memory\.md: .*at most 134217728/],
];

test("past each limit a run is refused in one line, with little memory and before any call", async () => {
  const agent = await startScriptedAgent();
  const projects = await Promise.all(CASES.map(() => newProject({ agent })));
  for (const [index, [spoil]] of CASES.entries()) spoil(projects[index]);
  const program = ["--max-old-space-size=200", compiledProgram("client/limits/run-each")];
  const { stdout } = await execa(process.execPath, [...program, ...projects.map(({ directory }) => directory)], {
    env: { ...projects[0].environment(), HARNESS2_HOME: scratch("home") },
    extendEnv: false,
    timeout: 120_000,
  });
  const { endings, peakMebibytes } = JSON.parse(stdout);
  for (const [index, [, words]] of CASES.entries()) {
    assert.match(endings[index], /^UserError: .*$/, endings[index]);
    assert.match(endings[index], words, endings[index]);
  }
  assert.ok(peakMebibytes < 500, `${peakMebibytes} MiB`);
  assert.equal(agent.calls, []);
});

test.run();
