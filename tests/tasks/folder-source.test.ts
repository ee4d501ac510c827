import { truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { folderSource } from "../../services/tasks/folder-source.ts";
import { MAX_INPUT_BYTES, MAX_REQUEST_BYTES } from "../../services/tasks/limits.ts";
import { project, refused } from "../launch/settings/project.ts";

async function readAll(root) {
  const source = folderSource(root, "files");
  const tasks = {};
  for (const task of await source.list()) {
    const { request, input } = await source.read(task);
    tasks[task.id] = [task.domain, request, ...input.map(({ path }) => path)];
  }
  return tasks;
}

test("finds tasks at any depth, and gives a solver only the request and input/", async () => {
  const root = project({
    "README.md": "not a task",
    "solo/task.md": "one",
    "tax [eu]*/v1.2/a/task.md": "two",
    "tax [eu]*/v1.2/a/input/deep/task.md": "an input",
    "tax [eu]*/v1.2/a/input/.hidden": "",
    "tax [eu]*/v1.2/a/input/.DS_Store": "",
    "tax [eu]*/v1.2/a/input/.git/config": "",
    "tax [eu]*/v1.2/a/grading/rubric.yaml": "criteria: []",
    "node_modules/x/task.md": "junk",
  });
  assert.equal(await readAll(root), {
    "default/solo": ["default", "one\n"],
    "tax [eu]*/v1.2/a": ["tax [eu]*", "two\n", ".hidden", "deep/task.md"],
  });
});

test("a task as Windows or macOS saves it reads as a clean one", async () => {
  const clean = project({ "caf\u00e9/a/task.md": "Résumé\n二\n", "caf\u00e9/a/input/x": "" });
  const saved = project({ "cafe\u0301/a/Task.MD": "\ufeff\r\nRésumé\r\n二\r\n\r\n", "cafe\u0301/a/Input/x": "" });
  assert.equal(await readAll(saved), await readAll(clean));
});

test("follows links to tasks, folders and files", async () => {
  const root = project({
    "store/a/task.md": "x",
    "store/a/input/data": { link: "../../data" },
    "store/a/input/b.csv": { link: "../../data/a.csv" },
    "store/data/a.csv": "1",
    "real/tax/a": { link: "../../store/a" },
    tasks: { link: "real" },
  });
  assert.equal(await readAll(join(root, "tasks")), { "tax/a": ["tax", "x\n", "b.csv", "data/a.csv"] });
});

const task = { "d/a/task.md": "x" };
const graded = { ...task, "d/b/task.md": "x", "d/b/grading/notes.txt": "42" };

for (const [name, files, pattern] of [
  ["no tasks", { "notes.txt": "" }, /holds no tasks; add/],
  ["one task as the root", { "task.md": "x" }, /is one task/],
  ["an empty request", { "d/a/task.md": "\ufeff \r\n" }, /d\/a\/task\.md: is empty/],
  ["unmarked UTF-16", { "d/a/task.md": Buffer.from("x", "utf16le") }, /task\.md: its encoding is not UTF-8/],
  ["Latin-1", { "d/a/task.md": Buffer.from("été", "latin1") }, /task\.md: its encoding is not UTF-8/],
  ["a long request", { "d/a/task.md": "x".repeat(MAX_REQUEST_BYTES + 1) }, /the limit is/],
  ["a misnamed request", { ...task, "d/b/task.md.txt": "x" }, /d\/b: has task\.md\.txt but no task\.md/],
  ["a misnamed input", { ...task, "d/a/inputs/x": "" }, /rename it to "input"/],
  ["a file as input", { ...task, "d/a/input": "" }, /input: must be a folder/],
  ["one id twice", { "a/task.md": "x", "default/a/task.md": "x" }, /shares the name "default\/a"/],
  ["an id inside another", { "a/task.md": "x", "default/a/b/task.md": "x" }, /shares the name "default\/a"/],
  ["domains that differ by case", { ...task, "D/b/task.md": "x" }, /shares the name "d"/],
  ["ids that differ by Unicode form", { "\u00e9/task.md": "x", "e\u0301/task.md": "x" }, /shares the name/],
  ["a line break in a name", { "d/a\nb/task.md": "x" }, /a\\x0ab: has a backslash or control/],
  ["a cycle among tasks", { ...task, "d/up": { link: ".." } }, /d\/up: links to a folder that holds it/],
  ["a cycle in input", { ...task, "d/a/input/self": { link: "." } }, /self: links to a folder that holds it/],
  ["a broken link", { ...task, "d/a/input/x": { link: "gone" } }, /input\/x: not found/],
  ["deep tasks", { [`${"d/".repeat(9)}task.md`]: "x" }, /more than 8 folders deep/],
  ["deep input", { ...task, [`d/a/input/${"d/".repeat(33)}x`]: "" }, /more than 32 folders deep/],
  ["a link into grading", { ...graded, "d/a/input/x": { link: "../../b/grading/notes.txt" } }, /must not see/],
  ["a link above grading", { ...graded, "d/a/input": { link: "../b" } }, /must not see/],
  ["a request in grading", { ...graded, "d/c/task.md": { link: "../b/grading/notes.txt" } }, /must not see/],
  ...["rubric.yaml", "rubric.yml", "check"].map((name) => [
    `a ${name} kept in input`,
    { ...task, "d/a/input/r": "", [`d/a/grading/${name}`]: { link: "../input/r" } },
    /must not see/,
  ]),
]) {
  test(`refuses ${name}`, () => refused(readAll(project(files)), pattern));
}

test("refuses oversize input without reading it", async () => {
  const root = project({ ...task, "d/a/input/sparse": "" });
  truncateSync(join(root, "d/a/input/sparse"), MAX_INPUT_BYTES + 1);
  await refused(readAll(root), /input: holds over 2 GiB/);
});

test.run();
