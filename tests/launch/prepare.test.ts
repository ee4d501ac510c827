import { utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { refineVocabulary } from "../../events/refine/vocabulary.ts";
import { loadAgent } from "../../services/agents/registry.ts";
import { getText, getValue } from "../../services/base/blobs/blobs.ts";
import { getManifest } from "../../services/base/blobs/folder.ts";
import { MemoryBlobs } from "../../services/base/blobs/memory-blobs.ts";
import { missingForAgents } from "../../services/launch/missing.ts";
import { prepareLaunch } from "../../services/launch/refine/prepare.ts";
import { locate } from "../../services/launch/settings/location.ts";
import { project, refused, settingsIn } from "./settings/project.ts";

const solver = (fields) => ({ "harness2.yaml": `agents:\n  solver: { ${fields} }` });
const FILES = {
  ...solver("command: [node, ./bin/agent.mjs, ./lib/]"),
  "bin/agent.mjs": "// agent",
  "lib/a.mjs": "// library",
  "tasks/tax/a/task.md": "File it.",
  "tasks/tax/a/input/ledger.csv": "1,2",
  "tasks/tax/a/grading/rubric.yaml": "the answer is 42",
};

async function prepare(cwd, options = {}) {
  return prepareLaunch(await locate(options, cwd, {}), await settingsIn(cwd, options));
}
const pinsOf = async (cwd) =>
  (await (await prepare(cwd)).pin({ blobs: new MemoryBlobs(), grading: new MemoryBlobs() })).pins;

test("pins the tasks and the agent's files, and no grading material", async () => {
  const blobs = new MemoryBlobs();
  const launch = await prepare(project(FILES), { k: "2", seed: "7", library: "team" });
  const { pins, tasks } = await launch.pin({ blobs, grading: new MemoryBlobs() });
  const paths = async (folder) => (await getManifest(blobs, folder)).map(({ path }) => path);
  assert.equal([launch.run, launch.stream.length], ["tasks-command-k2-s7", 1]);
  assert.equal([pins.k, pins.seed, pins.library, pins.libraryName], [2, 7, true, "team"]);
  assert.equal(await getValue(blobs, refineVocabulary.tasks, pins.tasks), tasks);
  assert.is(await getText(blobs, tasks[0].request), "File it.\n");
  assert.equal(await paths(tasks[0].input), ["ledger.csv"]);
  assert.equal(await paths(pins.agents.selector.files), ["bin/agent.mjs", "lib/a.mjs"]);
  assert.not.match(Buffer.concat([...blobs.stored.values()]).toString(), "the answer is 42");
});

test("the pins follow content, and not place or time", async () => {
  const pins = await pinsOf(project(FILES));
  const moved = project(FILES);
  utimesSync(join(moved, "tasks/tax/a/input/ledger.csv"), 1, 1);
  assert.equal(await pinsOf(moved), pins);
  const edited = await pinsOf(project({ ...FILES, "tasks/tax/a/input/ledger.csv": "1,3", "lib/a.mjs": "" }));
  assert.is.not(edited.tasks, pins.tasks);
  assert.is.not(edited.agents.solver.files, pins.agents.solver.files);
  assert.is(edited.harness, pins.harness);
});

test("any folder of tasks gives a usable run name", async () => {
  const cwd = project({ ...FILES, ".my tâches?/a/task.md": "x" });
  assert.is((await prepare(cwd, { tasks: ".my tâches?" })).run, "my-tâches-command-k1");
});

test("a budget needs only maxUsd of a command agent", async () => {
  const launch = await prepare(project({ ...FILES, ...solver("command: [cat], maxUsd: 1") }), { budgetUsd: 5 });
  assert.is((await launch.pin({ blobs: new MemoryBlobs(), grading: new MemoryBlobs() })).pins.budgetUsd, 5);
});

for (const [name, files, options, pattern] of [
  ["an empty request in a later task", { "tasks/tax/z/task.md": "" }, {}, /z\/task\.md: is empty/],
  ["a missing tasks folder", {}, { tasks: "nope" }, /nope: there is no such folder/],
  ["an invalid base harness", { "h/skills/a/SKILL.md": "no front matter" }, { harness: "h" }, /base harness .*SKILL/],
  ["a run name that is a path", {}, { run: "../x" }, /^--run: /],
  ["an empty run name", {}, { run: "" }, /^--run: /],
  ["a missing agent file", solver("command: [./gone.sh]"), {}, /agents\.solver\.command: there is no \.\/gone\.sh/],
  ["an agent file outside", solver("command: [./../x]"), {}, /is not inside/],
  ["a script with no ./", solver("command: [node, bin/agent.mjs]"), {}, /write \.\/bin\/agent\.mjs/],
  ["grading among agent files", solver("command: [cat, ./tasks]"), {}, /must not see/],
  [".env among agent files", { ...solver("command: [cat, ./.env]"), ".env": "A=b" }, {}, /must not see/],
  ["a budget with no maxUsd", {}, { budgetUsd: 5 }, /agents\.solver: .*set maxUsd/],
  ["a budget with no price", solver("model: openai/m, maxUsd: 1"), { budgetUsd: 5 }, /needs a price; add "openai\/m/],
]) {
  test(`refuses ${name}`, () => refused(prepare(project({ ...FILES, ...files }), options), pattern));
}

test("a missing key is one line that names the agents that need it", async () => {
  const environment = { HARNESS2_IMPROVER_MODEL: "openai/m", ANTHROPIC_API_KEY: "made-up", PATH: process.env.PATH };
  const { agents } = await settingsIn(project(), { model: "anthropic/m" }, environment);
  const [line, ...more] = await missingForAgents(agents, environment, loadAgent);
  assert.match(line, /^improver, selector: .*OPENAI_API_KEY/);
  assert.equal(more, []);
});

test.run();
