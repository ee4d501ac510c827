import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { sourceOf } from "../../services/tasks/sources.ts";
import { taskStream } from "../../services/tasks/stream.ts";
import { project, refused } from "../launch/settings/project.ts";

function listOf(name, content, { files = {}, ...settings } = {}) {
  const tasks = join(project({ [name]: content, ...files }), name);
  return sourceOf({ tasks, bench: undefined, twoLevel: false, deliverable: "files", ...settings });
}

const lines = (...rows) => rows.map((row) => JSON.stringify(row)).join("\n");

async function rowsOf(source) {
  const rows = [];
  for (const task of await source.list()) {
    const { request, input } = await source.read(task);
    rows.push([task.id, request, (await source.rubric(task))?.expected, ...input.map(({ path }) => path)]);
  }
  return rows;
}

const TABLE = 'id,category,question,answer\na,geo,"Say ""Zürich"",\nplease",TRUE\n007,,Price?,1.50\n';
const SEMICOLONS = 'id;category;question;answer\na;geo;"Say ""Zürich"",\nplease";TRUE\n007;;Price?;1.50\n';
const FIRST = '{"id":"a","category":"geo","question":"Say \\"Zürich\\",\\nplease","answer":"TRUE"}';
const SECOND = '{"Task_ID":"007","domain":null,"prompt":"Price?","target":1.50}';
const YAML =
  '- id: a\n  domain: geo\n  request: |\n    Say "Zürich",\n    please\n  expected: TRUE\n- { id: 007, request: Price?, expected: 1.50 }\n';

for (const [name, content] of Object.entries({
  "plain.csv": TABLE,
  "windows.CSV": `\ufeff${TABLE.replaceAll("\n", "\r\n")}`,
  "semicolons.csv": SEMICOLONS,
  "declared.csv": `sep=;\n${SEMICOLONS}`,
  "titled.csv": `Question\n"Export, of today";;;\n;;;\n${SEMICOLONS};;;\n\nid;category;question;answer\n`,
  "headers.csv": TABLE.replace(/.*/, " Task ID ,CATEGORY, Problem Statement,Answer,"),
  "unicode.tsv": Buffer.from(`\ufeff${SEMICOLONS.replaceAll(";", "\t")}`, "utf16le"),
  "lines.jsonl": `${FIRST}\n\n${SECOND}\n`,
  "lines.json": `${FIRST}\n${SECOND}\n`,
  "array.json": `[\n${FIRST},\n${SECOND}\n]`,
  "array.jsonl": `[${FIRST},${SECOND}]`,
  "wrapped.json": `{"version":1,"tags":["x"],"data":[${FIRST},${SECOND}]}`,
  "list.yaml": YAML,
  "wrapped.yml": `tasks:\n${YAML}`,
})) {
  test(`reads ${name}`, async () => {
    const source = listOf(name, content);
    assert.equal(await rowsOf(source), [
      ["geo/a", 'Say "Zürich",\nplease\n', "TRUE"],
      ["default/007", "Price?\n", "1.50"],
    ]);
    assert.equal([source.name, source.rules.deliverable, await source.notices()], [name.split(".")[0], "reply", []]);
  });
}

test("keeps numbers and booleans as written, and commas and quotes that need no quoting", async () => {
  const written = ["0", "false", "1e3", "12345678901234567890"];
  const list = written.map((value) => `{"id":${value},"request":"r","expected":${value}}`).join("\n");
  assert.equal(
    await rowsOf(listOf("t.jsonl", list)),
    written.map((value) => [`default/${value}`, "r\n", value]),
  );
  const rows = await rowsOf(listOf("t.csv", 'prompt\nCut a 5" pipe, twice; then rest\n"Hello" she said\n'));
  assert.equal(
    rows.map(([, request]) => request),
    ['Cut a 5" pipe, twice; then rest\n', '"Hello" she said\n'],
  );
});

test("an id comes from the request and files, whatever the position, format or grading", async () => {
  const idsOf = async (name, content) => (await listOf(name, content).list()).map(({ id }) => id);
  const ids = await idsOf("t.jsonl", lines({ request: "a" }, { request: "a", files: ["y", "x"] }));
  assert.equal(await idsOf("t.csv", "request,files,rubric\na,./x; y,Is good\na,,\n"), ids.toReversed());
  assert.is.not(ids[0], ids[1]);
});

test("--only-tasks takes a list's own ids", async () => {
  const source = listOf("t.jsonl", lines(...["Set/0", "Other/0", "b"].map((id) => ({ id, request: "r" }))));
  const stream = await taskStream(source, { onlyTasks: ["Set/0", "b"] });
  assert.equal(
    stream.map(({ id }) => id),
    ["default/Set/0", "default/b"],
  );
});

test("columns take the place of a field's names, and other fields are named once", async () => {
  const list = "id,Title,prompt,patch,expected,answer\na,One,p,secret,1,x\nb,Two,p,secret,2,y\n";
  const source = listOf("t.csv", list, { columns: { request: "title" } });
  assert.equal(await rowsOf(source), [
    ["default/a", "One\n", "1"],
    ["default/b", "Two\n", "2"],
  ]);
  assert.equal(await source.notices(), ['Unused fields of t.csv, which reach no agent: "prompt", "patch", "answer".']);
  await refused(
    listOf("t.csv", list, { columns: { rubric: "Gold" } }).list(),
    /no field "Gold"; correct columns.rubric/,
  );
});

test("a rubric is one criterion or a list, also within a cell", async () => {
  const criteriaOf = async (rubric) => {
    const source = listOf("t.jsonl", lines({ request: "r", rubric }));
    const { criteria } = await source.rubric((await source.list())[0]);
    return criteria.map(({ conditions, weight }) => `${conditions} ${weight}`);
  };
  assert.equal(await criteriaOf("[Must] add, and cite [1]"), ["[Must] add, and cite [1] 1"]);
  assert.equal(await criteriaOf(["a", { text: "b", weight: 2.5 }]), ["a 1", "b 2.5"]);
  assert.equal(await criteriaOf(`['a, b', "it's"]`), ["a, b 1", "it's 1"]);
});

test("files are relative to the list, and never lead to it or to .env", async () => {
  const files = { "d/a.txt": "1", "d/b.txt": "2", ".env": "K=1", "e/link": { link: "../t.jsonl" } };
  const read = (named) => rowsOf(listOf("t.jsonl", lines({ id: "a", request: "r", files: named }), { files }));
  assert.equal((await read(["d/", "d\\a.txt"]))[0].slice(3), ["d/a.txt", "d/b.txt"]);
  for (const named of ["t.jsonl", "e", ".env"]) await refused(read(named), /t.jsonl:1: files: .*agents must not see/);
  for (const named of [".", "../x", "/x"])
    await refused(read(named), /t.jsonl:1: files: must name files or folders inside/);
  await refused(read("gone.txt"), /t.jsonl:1: files: .*gone.txt: not found/);
});

test("a list that mixes expected replies with other rows needs the setting", async () => {
  const list = lines({ request: "a", expected: "1" }, { request: "b", check: "true" });
  await refused(
    listOf("t.jsonl", list).list(),
    /t.jsonl:2: has no expected answer, but .*:1 has one.*deliverable: reply/,
  );
  assert.is((await listOf("t.jsonl", list, { deliverable: "reply" }).list()).length, 2);
  assert.is(listOf("t.jsonl", lines({ request: "b", check: "true" })).rules.deliverable, "files");
});

test("a bad row is an error that gives its line", async () => {
  const second = (row) => ["t.jsonl", lines({ id: "a", request: "a" }, row)];
  for (const [[name, content], pattern] of [
    [second({ id: "b" }), /:2: has no request/],
    [second({ id: "a", domain: "d", request: "b" }), /:2: has the same id, "a", as .*:1/],
    [second({ id: "A", request: "b" }), /:2: shares the name .*:1, but for letter case/],
    [second({ id: "../b", request: "b" }), /:2: id: must be usable/],
    [second({ domain: "..", request: "b" }), /:2: domain: must be usable/],
    [second({ request: [{ role: "user" }] }), /:2: request: must be one text/],
    [second({ prompt: "b", question: "c" }), /:2: both "prompt" and "question"/],
    [second({ request: "b", answer: "1", rubric: "c" }), /:2: has both expected and rubric/],
    [second({ request: "b", rubric: '["c" "d"]' }), /:2: rubric: is a broken list/],
    [second({ request: "b", files: `["c"${"]".repeat(250_000)}` }), /:2: files: has over 50000 values and marks/],
    ...["base_commit", "testsFrom", "test_patch"].map((field) => [
      second({ request: "b", [field]: "c" }),
      /:2: names a commit or hidden tests, but the settings name no repository/,
    ]),
    [second("text"), /:2: is not a task/],
    [["t.yaml", `- ${"a: ".repeat(20_000)}b\n- c\n`], /t\.yaml.*nested too deeply/],
    [["t.jsonl", "[".repeat(100_000)], /:1: is nested too deeply/],
    [["t.json", '[\n{"request":"a"},\n{"request":"b" "id":1}]'], /:3: broken JSON \(comma expected\)/],
    [["t.json", '[\n{"request":"a"},\n\n{"request":"a"}]'], /:4: has the same request as .*:2/],
    [["t.yaml", "# Quiz\n- request: a\n\n- id: b\n"], /:4: has no request/],
    [["t.csv", 'Quiz\nid,request\na,"x\ny"\n\nb,one, two\n'], /:6: has 3 cells and the header has 2/],
    [["t.csv", 'id,request\na,x\nb,"open\n'], /:3: has a quote that is not closed/],
    [["t.tsv", 'id\trequest\na\t"open\nb\ta 5" pipe\n'], /:2: has a quote that is not closed/],
    [["t.csv", "Title,Gold\na,b\n"], /no header that names the request.*columns/],
    [["t.csv", "```\nrequest\na\n```\n"], /:1: is a Markdown fence/],
    [["t.yaml", "\n"], /holds no tasks/],
    [["t.xlsx", "PK"], /save it as .jsonl/],
  ]) {
    await refused(listOf(name, content).list(), pattern);
  }
});

test.run();
