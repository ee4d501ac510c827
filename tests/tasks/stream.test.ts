import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { shuffled } from "../../services/tasks/shuffle.ts";
import { taskStream } from "../../services/tasks/stream.ts";
import { project, refused } from "../launch/settings/project.ts";

const LETTERS = [..."abcdefgh"];
const IDS = ["tax/task2", "tax/task10", "law/b", "law/a", "tax/a"];

async function stream(choice, ids = IDS) {
  const source = { name: "mine", list: async () => ids.map((id) => ({ id, domain: id.split("/")[0] })) };
  return (await taskStream(source, choice)).map(({ id }) => id).join(" ");
}

const splitFile = (content) =>
  join(project({ "split.json": typeof content === "string" ? content : JSON.stringify(content) }), "split.json");

test("without a seed the order is by code point", async () => {
  assert.is(await stream({}), "law/a law/b tax/a tax/task10 tax/task2");
  assert.is(await stream({}, ["a-b/x", "a/😀", "a/ｚ"]), "a/ｚ a/😀 a-b/x");
});

test("a seed gives the published order of tasks and of domains", async () => {
  const tasks = LETTERS.map((letter) => `immigration/${letter}`);
  assert.is((await stream({ seed: 42 }, tasks)).replace(/ ?immigration\//g, ""), "bafdcheg");
  const domains = LETTERS.map((letter) => `${letter}/x`);
  assert.is((await stream({ seed: 7 }, domains)).replace(/\/x ?/g, ""), "hgbfdeca");
  const pilot = await stream({ seed: 42, onlyTasks: ["c", "d", "g"], maxTasks: 2 }, [...tasks, "other/x"]);
  assert.is(pilot, "immigration/d immigration/c");
});

test("a long list under a seed with accents is shuffled as CPython shuffles it", () => {
  assert.equal(shuffled([...Array(1000).keys()], "1:é税").slice(0, 6), [682, 576, 990, 765, 676, 142]);
});

test("filters choose domains, tasks and a number per domain", async () => {
  assert.is(await stream({ maxTasks: 1 }), "law/a tax/a");
  assert.is(await stream({ onlyDomains: ["law/"] }), "law/a law/b");
  assert.is(await stream({ onlyTasks: ["tax/a", "b"] }), "law/b tax/a");
});

test("a filter that names nothing, or leaves nothing, is refused", async () => {
  await refused(stream({ onlyDomains: ["Tax"] }), /--only-domains: unknown domain "Tax"; did you mean "tax"/);
  await refused(stream({ onlyDomains: ["immigration"] }), /unknown domain "immigration"; use one of .*tax/);
  await refused(stream({ onlyTasks: ["tax/tsk10"] }), /did you mean "tax\/task10"/);
  await refused(stream({ onlyTasks: ["a"] }), /fits both law\/a and tax\/a/);
  await refused(stream({ onlyDomains: ["law"], onlyTasks: ["tax/a"] }), /--only-domains with --only-tasks: no task/);
});

test("a split gives either half or their union", async () => {
  const file = splitFile('\ufeff{ "benchmark": " Mine",\r\n"train": ["tax/a"], "test": ["law/b"] }');
  assert.is(await stream({ splitFile: file, split: "train" }), "tax/a");
  assert.is(await stream({ splitFile: file, split: "test" }), "law/b");
  assert.is(await stream({ splitFile: file }), "law/b tax/a");
  await refused(stream({ split: "test" }), /add --split-file/);
});

for (const [content, pattern] of [
  [{ train: ["tax/a"] }, /split\.json: test: must be a list/],
  [{ train: [1], test: [] }, /train: must be a list of task ids/],
  [{ train: ["tax/a"], test: ["tax/a"] }, /lists "tax\/a" twice/],
  [{ train: ["tax/aa"], test: [] }, /unknown task "tax\/aa"; did you mean "tax\/a"/],
  [{ benchmark: "lab", train: [], test: [] }, /splits "lab"/],
  ['{\n"train": [,\n', /broken JSON/],
]) {
  test(`refuses the split ${JSON.stringify(content)}`, () =>
    refused(stream({ splitFile: splitFile(content) }), pattern));
}

test.run();
