import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { calculator, projectFor } from "../../checkouts/repositories.ts";
import { refusalOf } from "../../support/project.ts";
import { ids, learnProject } from "./learnings.ts";

const splitOf = async ({ using }, options = {}) => (await using((client) => client.planLearn(options))).split;

test("a task's side follows from its content: adding tasks moves none, and copies stay together", async () => {
  const world = await learnProject(ids("a", 24), [], { settings: { splitFile: undefined } });
  const before = await splitOf(world);
  for (const id of ids("b", 10)) world.project.addTask(id);
  for (const id of ids("a", 24))
    cpSync(world.project.path(`tasks/${id}`), world.project.path(`tasks/${id}-copy`), { recursive: true });
  const after = await splitOf(world);
  for (const side of ["train", "test"]) {
    assert.ok(before[side].length >= 5);
    assert.equal(
      after[side].filter((id) => !id.includes("/b")).sort(),
      before[side].flatMap((id) => [id, `${id}-copy`]).sort(),
    );
  }
  assert.ok((await splitOf(world, { testShare: 0.8 })).test.length > after.test.length);
});

test("a split that could give no honest verdict is refused before any spend", async () => {
  const [train, unseen] = [ids("train", 2), ids("unseen", 5)];
  const { project, learn, calls } = await learnProject(train, unseen);
  const refusalFor = (split, options = {}) => {
    project.write("split.json", JSON.stringify(split));
    return refusalOf(learn(options));
  };
  assert.match(await refusalFor({ train, test: unseen.slice(1) }), /4 different tasks, and a verdict takes at least 5/);
  assert.match(await refusalFor({ train, test: unseen }, { confidence: 0.95 }), "at least 6");
  assert.match(await refusalFor({ train: train.slice(1), test: unseen }), "a race takes at least 2");
  assert.match(await refusalFor({ train, test: unseen }, { detach: true }), "--concurrency 0");
  cpSync(project.path("tasks/sums/unseen1"), project.path("tasks/sums/twin"), { recursive: true });
  assert.match(
    await refusalFor({ train: [...train, "sums/twin"], test: unseen }),
    "sums/unseen1 is not unseen: it is the same as sums/twin",
  );
  assert.equal(calls, []);

  project.write("split.json", JSON.stringify({ train, test: unseen }));
  await learn();
  assert.match(
    await refusalFor({ train: [train[0], unseen[0]], test: [train[1], ...unseen.slice(1)] }),
    /sums\/train2 .* that this run has trained on/,
  );
  assert.match(
    await refusalOf(project.run({ run: "tasks-learn" })),
    /its method was learn 1.*use the command that made it/,
  );
});

test("a repository's newest tasks are the test, and a split file that would leak a fix is refused", async () => {
  const repository = calculator();
  const commits = Array.from({ length: 10 }, (_, index) => repository.commit({ "note.txt": `${index}` }));
  const rows = commits.map((commit, index) => ({ id: `t${(index * 7) % 10}`, request: `Mend ${index}.`, commit }));
  const names = rows.map(({ id }) => `default/${id}`);
  const project = projectFor(repository, rows, { sandbox: "none" });
  assert.equal((await splitOf(project)).test, names.slice(5).sort());
  const splitFile = join(project.directory, "split.json");
  writeFileSync(splitFile, JSON.stringify({ train: [names[0], names[5]], test: [names[4], ...names.slice(6)] }));
  assert.match(
    await refusalOf(splitOf(project, { splitFile })),
    `${names[4]} is older than a task that is kept for training`,
  );
});

test("--from takes a finished run as the practice, whose tasks and lessons stay out of the test", async () => {
  const [train, unseen] = [ids("train", 3), ids("unseen", 5)];
  const { learn, using } = await learnProject(train, unseen);
  await using((client) => client.run({ onlyTasks: train }), { run: "earlier" });
  await using((client) => client.run({ onlyTasks: [unseen[0]], library: "shared" }), { run: "peeked" });
  assert.match(await refusalOf(learn({ from: "peeked" })), /sums\/unseen1 is not unseen.* in run "peeked"/);
  assert.match(await refusalOf(learn({ from: "erlier" })), 'did you mean "earlier"');

  const borrowed = await learn({ from: "earlier" });
  assert.equal(
    [borrowed.verdict, borrowed.calls.filter(({ label }) => !/^(distil|repeat)/.test(label))],
    ["better", []],
  );
  await using((client) => client.delete("earlier"));
  assert.equal((await using((client) => client.verify(), { run: "tasks-learn" })).faults, []);

  const { calls } = await learn({ run: "sharing", library: "shared" });
  assert.ok(calls.some(({ files }) => "context/library/INDEX.md" in files));
  assert.not(calls.some(({ task, files }) => !unseen.includes(task) && JSON.stringify(files).includes("unseen")));
});

test.run();
