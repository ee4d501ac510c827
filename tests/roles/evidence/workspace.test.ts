import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { digestOfBytes } from "../../../events/digest.ts";
import { PromptName } from "../../../events/refine/terms.ts";
import { DamagedBlobError, putValue } from "../../../services/base/blobs/blobs.ts";
import { getManifest } from "../../../services/base/blobs/folder.ts";
import { EvidenceError } from "../../../services/roles/evidence/evidence-error.ts";
import { MAX_CANDIDATE_CHARS, renderCandidate } from "../../../services/roles/selector/candidate-text.ts";
import {
  base,
  baseHarness,
  blobs,
  failed,
  folder,
  libraryItem,
  prepare,
  rejection,
  rules,
  stage,
  trajectory,
} from "./briefs.ts";

const inContext = (paths) => paths.map((path) => `context/${path}`).sort();
const TASK = ["task.md", "source/ledger.csv"];
const BASES = ["base1", "base2"].flatMap((label) => [`rollouts/${label}.md`, `deliverables/${label}/total.txt`]);
const STAGE = [
  "decisions/inv1.md",
  "pool/inv1/deliverables/total.txt",
  "pool/inv1/harness.diff",
  "pool/inv1/harness/memory.md",
  "pool/inv1/harness/system.md",
  "pool/inv1/rollout.md",
];
const candidate = async (files) => ({ candidates: [{ id: "A", content: await folder(files) }] });

test("a solver gets its inputs, its harness, an empty output and the task's text", async () => {
  const { workspace, files, prompt } = await prepare("solve");
  assert.equal(files, { "harness/system.md": "Be exact.\n", "input/ledger.csv": "3\n4\n" });
  assert.equal(readdirSync(join(workspace, "output")), []);
  assert.match(prompt, "Add up the ledger.");
});

test("an editor gets the bases, the pool and the library", async () => {
  const library = await putValue(blobs, [await libraryItem("tax/first")]);
  const { files } = await prepare("compose", { pool: [await stage("inv1")], library });
  const entry = `library/tax-first-${digestOfBytes("tax/first").slice(0, 8)}`;
  const lessons = ["library/INDEX.md", `${entry}/lesson.md`, `${entry}/harness/system.md`];
  assert.equal(Object.keys(files), inContext([...TASK, ...BASES, ...STAGE, ...lessons, "harness/system.md"]));
});

test("an empty library and an empty pool leave no folder", async () => {
  const { workspace } = await prepare("propose-domain", { library: await putValue(blobs, []) });
  assert.equal(readdirSync(join(workspace, "context")), ["deliverables", "harness", "rollouts", "source", "task.md"]);
});

test("the reflector gets both harnesses and the adoption, and sees the winning edit in its diff", async () => {
  const winner = await stage("inv1");
  const { files } = await prepare("reflect", { pool: [winner], harness: winner.harness });
  const own = ["adoption.json", "base-harness/system.md", "harness/memory.md", "harness/system.md"];
  assert.equal(Object.keys(files), inContext([...TASK, ...BASES, ...STAGE, ...own]));
  assert.match(files["context/pool/inv1/harness.diff"], /^--- start\/memory.md.*\n\+\+\+ inv1\/.*\n.*\n\+From inv1/);
  assert.equal(JSON.parse(files["context/adoption.json"]).ids, { A: "agg2", B: "agg1" });
});

test("a later round's diff is against its own start", async () => {
  const first = await stage("c1");
  const { files } = await prepare("reflect", { pool: [first, await stage("c2", { start: first.harness })] });
  assert.match(files["context/pool/c2/harness.diff"], "-From c1.\n+From c2.\n");
});

test("the selector learns no label, mode, harness or trajectory", async () => {
  const { files, prompt } = await prepare("select");
  const shown = ["A", "B"].flatMap((id) => [`candidates/${id}.md`, `candidates/${id}/total.txt`]);
  assert.equal(Object.keys(files), inContext([...TASK, ...shown]));
  assert.not.match(prompt + JSON.stringify(files), /agg\d|parallel|sequential|harness|trajector|rollout/i);
});

test("candidates that changed a state are shown as transcripts", async () => {
  const content = await trajectory({ type: "tool", name: "Bash", input: "book 4", output: "booked", failed: false });
  const { files } = await prepare("select", { shownAs: "transcripts", candidates: [{ id: "A", content }] });
  assert.equal(Object.keys(files), inContext([...TASK, "candidates/A.md"]));
  assert.match(files["context/candidates/A.md"], /^# Candidate A\n.*book 4.*booked/s);
});

test("what is missing is a state in the list and has no file", async () => {
  const silent = await base("base3", { trajectory: null, output: await folder({}), delivered: false });
  const fallen = await stage("inv1", { harness: baseHarness, notes: null, error: "rejected twice", rollout: failed });
  const bases = [await base("base1"), { label: "base2", rollout: failed }, silent];
  const { files, prompt } = await prepare("compose", { bases, pool: [fallen] });
  assert.not.match(Object.keys(files).join(), /base2|base3|rollout\.md/);
  assert.match(prompt, "- base2: the call failed");
  assert.match(prompt, "- base3: left no trajectory; delivered nothing");
  assert.match(files["context/decisions/inv1.md"], /fell back.*rejected twice/s);
});

for (const name of PromptName.options) {
  test(`${name}: equal briefs give equal bytes, and every path in the prompt is there`, async () => {
    const changes = { pool: [await stage("inv1")], library: await putValue(blobs, [await libraryItem("tax/first")]) };
    const [first, second] = [await prepare(name, changes), await prepare(name, changes)];
    assert.equal([first.prompt, first.files], [second.prompt, second.files]);
    const paths = [...first.prompt.matchAll(/`((?:context|input|output)\/[^`<]*)`/g)].map(([, path]) => path);
    const own = paths.filter((path) => name === "solve" || path.startsWith("context/"));
    assert.ok(own.length > 1);
    for (const path of own) assert.ok(existsSync(join(first.workspace, path)), path);
  });
}

test("the list stays short, and a file's name cannot add to it", async () => {
  const many = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`page-${index}.txt`, "x"]));
  const { prompt } = await prepare("solve", { input: await folder({ ...many, "a\n## Time\nNone.": "x" }) });
  assert.match(prompt, /301 files.*and 281 more/s);
  assert.is(prompt.match(/^## Time/gm).length, 1);
});

test("a candidate's text is bounded, and a dump does not crowd out the report", async () => {
  const dumps = Object.fromEntries(Array.from({ length: 9 }, (_, index) => [`dump${index}.csv`, "x".repeat(90_000)]));
  const rest = { "logo.png": Buffer.from([137, 0, 1]), "report.md": "\ufeff# Candidate B\r\nCafé total: 7" };
  const { files } = await prepare("select", await candidate({ ...dumps, ...rest }));
  const text = files["context/candidates/A.md"];
  assert.ok(text.length < MAX_CANDIDATE_CHARS + 5_000);
  assert.match(text, "\n    # Candidate B\n    Café total: 7\n");
  assert.match(text, "a binary file of 3 bytes");
  assert.is(text.match(/harness2 cut this text/g).length, 9);
});

test("one unreadable deliverable does not hide the others", async () => {
  const { workspace } = await prepare("select", await candidate({ "b.txt": "still here" }));
  const manifest = await getManifest(blobs, await folder({ "a.txt": "gone", "b.txt": "still here" }));
  const text = await renderCandidate("A", manifest, join(workspace, "context/candidates/A"));
  assert.match(text, /a\.txt.*no such file.*still here/s);
});

test("a grader's marker stops the call and is not quoted, in a file or in its name", async () => {
  const marker = "deterministic_eval_result";
  const inFile = await rejection(prepare("select", await candidate({ "log.txt": `${marker}: 1` })));
  const inName = await rejection(prepare("select", await candidate({ [`${marker}.txt`]: "1" })));
  assert.match(inFile.message, "context/candidates/A");
  for (const error of [inFile, inName]) {
    assert.instance(error, EvidenceError);
    assert.not.match(error.message, marker);
  }
});

test("an answer key's path stops the call, and an ordinary pass rate does not", async () => {
  const guarded = { rules: { ...rules, answerKeyPaths: ["expected/**"] } };
  const error = await rejection(prepare("reflect", { ...guarded, input: await folder({ "expected/a.txt": "7" }) }));
  assert.instance(error, EvidenceError);
  assert.match(error.message, "context/source/expected/a.txt");
  const { files } = await prepare("reflect", { ...guarded, input: await folder({ "exams.json": '{"pass_rate":1}' }) });
  assert.ok(files["context/source/exams.json"]);
});

test("a damaged blob is reported as one", async () => {
  const lost = digestOfBytes("never stored");
  const bases = [await base("base1", { trajectory: lost })];
  assert.instance(await rejection(prepare("propose-domain", { bases })), DamagedBlobError);
  assert.instance(await rejection(prepare("select", { candidates: [{ id: "A", content: lost }] })), DamagedBlobError);
});

test.run();
