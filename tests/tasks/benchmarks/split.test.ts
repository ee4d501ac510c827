import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { connect } from "../../../services/client/index.ts";
import { json } from "../../cli/command-line.ts";
import { project, refused } from "../../launch/settings/project.ts";
import { writeJobBench, writeLab } from "./fixtures.ts";

const idsOf = (letters) => [...letters].map((letter) => `immigration/${letter}`);
const tasks = writeLab(undefined, { ids: [...idsOf("abcdefgh"), "tax/alone"] });
const LAB = { bench: "lab", tasks };
const clientIn = (cwd = project()) => connect({ cwd, environment: {} });

// The published order of a to h under "42:immigration" is bafdcheg.
test("by default the first half of each domain's published order is for training", async () => {
  const cwd = project();
  const { file, ...printed } = await json(cwd, "split", "--bench", "lab", "--tasks", tasks);
  const halves = { train: idsOf("abdf"), test: [...idsOf("cegh"), "tax/alone"] };
  assert.equal(printed, { benchmark: "lab", seed: 42, train_fraction: 0.5, ...halves });
  assert.equal([file, JSON.parse(readFileSync(file, "utf8"))], [join(cwd, "split.json"), printed]);
  const plan = await (await clientIn(cwd)).plan({ ...LAB, model: "anthropic/m", splitFile: file, split: "test" });
  assert.equal(
    plan.tasks.map(({ id }) => id),
    halves.test,
  );
});

test("a share is rounded down, and the seed decides who is in it", async () => {
  const client = await clientIn();
  assert.equal((await client.split("a.json", { ...LAB, trainFraction: "0.49" })).train, idsOf("abf"));
  assert.equal((await client.split("b.json", { ...LAB, trainFraction: 0.125 })).train, idsOf("b"));
  const underscored = writeLab(undefined, { ids: [..."abcdefgh"].map((letter) => `__domains__/${letter}`) });
  const { train } = await client.split("new/c.json", { bench: "lab", tasks: underscored, seed: 7 });
  // The other published order: hgbfdeca.
  assert.is(train.map((id) => id.at(-1)).join(""), "bfgh");
});

test("JobBench and a user's own folder are split under their names", async () => {
  const client = await clientIn(project({ "tasks/tax/a/task.md": "Add.", "tasks/tax/b/task.md": "Add." }));
  const jobs = await client.split("jb.json", { bench: "jb", tasks: writeJobBench() });
  assert.equal([jobs.benchmark, jobs.train.length, jobs.test.length], ["jb", 1, 2]);
  assert.is((await client.split("own.json")).benchmark, "tasks");
});

test("a bad share and an existing file are refused, and nothing is written", async () => {
  const cwd = project({ "old.json": "{}" });
  const client = await clientIn(cwd);
  for (const trainFraction of ["0", "1", "50%", "0,5", "NaN"]) {
    await refused(client.split("a.json", { ...LAB, trainFraction }), /--train-fraction: must be a number between/);
  }
  await refused(client.split("a.json", { ...LAB, trainFraction: 0.1 }), /less than one task/);
  await refused(client.split("old.json", LAB), /never overwritten/);
  assert.equal([readdirSync(cwd), readFileSync(join(cwd, "old.json"), "utf8")], [["old.json"], "{}"]);
});

test.run();
