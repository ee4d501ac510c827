// Against a loopback stand-in for the hub. No test reaches the real one.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { create } from "tar";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { connect } from "../../../services/client/index.ts";
import { sourceOf } from "../../../services/tasks/sources.ts";
import { taskStream } from "../../../services/tasks/stream.ts";
import { datasetName, SUBSETS } from "../../../services/tasks/workbuddy/subsets.ts";
import { project, refused } from "../../launch/settings/project.ts";
import { listening } from "../../support/company-network.ts";
import { workBuddyTask, writeWorkBuddy } from "./fixtures.ts";

const SHA = "cd".repeat(20);
const OFFICE = `${datasetName("office")}.tar.gz`;

const packed = (cwd, subset) => create({ cwd, gzip: true, sync: true }, [datasetName(subset)]).read();
const sumsOf = (files) =>
  Object.entries(files)
    .map(([name, bytes]) => `${createHash("sha256").update(bytes).digest("hex")}  ${name}\n`)
    .join("");
const ARCHIVES = Object.fromEntries(
  SUBSETS.map((subset) => [`${datasetName(subset)}.tar.gz`, packed(writeWorkBuddy(subset), subset)]),
);

async function startHub(files) {
  const siblings = Object.entries(files).map(([rfilename, bytes]) => ({ rfilename, size: bytes.length }));
  const server = createServer(({ url }, response) => {
    if (url === "/api/datasets/o/n/revision/main?blobs=true") response.end(JSON.stringify({ sha: SHA, siblings }));
    else if (url.startsWith(`/datasets/o/n/resolve/${SHA}/`)) response.end(files[basename(url)]);
    else response.writeHead(404).end();
  });
  return `http://127.0.0.1:${await listening(server)}/datasets/o/n`;
}

const open = (subset, tasks, more = {}) => sourceOf({ bench: "wb", subset, tasks, ...more });

test("setup gives the licence notice first, and fetches one subset or all", async () => {
  const from = await startHub({ ...ARCHIVES, SHA256SUMS: sumsOf(ARCHIVES) });
  const [cwd, notices] = [project(), []];
  const client = await connect({ cwd, environment: {}, onNotice: (line) => notices.push(line) });
  const setup = async (more) => {
    const { status, tasks, revision } = await client.setup("wb", { from, toolkit: false, ...more });
    return [status, tasks, revision];
  };
  assert.equal(await setup({ dryRun: true }), ["planned", null, "main"]);
  assert.match(notices[0], /not intended for use within the European Union/);
  assert.equal(await setup({ subset: "office" }), ["fetched", 3, SHA]);
  assert.equal(readdirSync(join(cwd, "benchmarks/wb")), [datasetName("office")]);
  assert.equal(await setup(), ["fetched", 9, SHA]);
  assert.equal(await setup(), ["present", 9, SHA]);
  assert.equal(await open("code", join(cwd, "benchmarks/wb")).benchmark(), { name: "wb-code", revision: SHA });
});

test("an archive that cannot be verified or unpacked gives no tasks", async () => {
  const linked = writeWorkBuddy("office");
  symlinkSync("../../../outside", join(linked, datasetName("office"), "link"));
  const summed = (bytes) => ({ [OFFICE]: bytes, SHA256SUMS: sumsOf({ [OFFICE]: bytes }) });
  for (const [files, problem] of [
    [ARCHIVES, /it has no SHA256SUMS/],
    [{ ...ARCHIVES, SHA256SUMS: sumsOf({ other: "" }) }, /has no line for wb-bench-office/],
    [{ ...ARCHIVES, SHA256SUMS: sumsOf({ [OFFICE]: "other" }) }, /does not match its published/],
    [summed("no archive"), /cannot be unpacked/],
    [summed(packed(linked, "office")), /cannot be unpacked/],
  ]) {
    const cwd = project();
    const options = { from: await startHub(files), subset: "office", toolkit: false };
    await refused((await connect({ cwd, environment: {} })).setup("wb", options), problem);
    assert.not(existsSync(join(cwd, "benchmarks/wb", datasetName("office"))));
  }
});

test("the toolkit names the Python that it needs", async () => {
  const cwd = project();
  const client = await connect({ cwd, environment: { PATH: cwd, HARNESS2_TOOLKITS_DIR: cwd } });
  await refused(client.setup("wb", { toolkitOnly: true }), /no Python 3.12 or later.*setup wb --toolkit-only/);
});

test("a task gets WorkBuddy's users, doubled times and verifier, and is always built", async () => {
  const tasks = { tin: workBuddyTask("docs", "[environment]\ndocker_image = 'a'"), bare: "" };
  for (const [subset, id, user] of [
    ["office", "docs/tin", "root"],
    ["code", "docs-role/tin", "dev"],
  ]) {
    const source = open(subset, writeWorkBuddy(subset, { tasks }));
    const notices = [];
    const stream = await taskStream(source, {}, (line) => notices.push(line));
    assert.equal(
      stream.map((task) => task.id),
      [id],
    );
    assert.match(notices[0], /default\/bare .*metadata.source_case is missing/);
    const { verifier, image, ...own } = (await source.read(stream[0])).container;
    assert.equal([own.user, own.timeoutSeconds, own.workdir, image.buildSeconds], ["dev", 60, "/workspace", 1200]);
    assert.equal([verifier.kind, verifier.user, verifier.timeoutSeconds], ["workbuddy", user, 80]);
    const ofTask = ["environment/Dockerfile", "instruction.md", "task.toml", "tests/test.sh"];
    assert.equal(
      verifier.files.map(({ path }) => path),
      ["dataset.toml", "shared/verifier/plugin.py", ...ofTask.map((path) => `tasks/tin/${path}`)],
    );
  }
});

test("web needs its judge, a subset must be the one named, and no task is graded by its placeholder", async () => {
  const root = writeWorkBuddy("web");
  const env = ["BASE_URL", "API_KEY", "MODEL"].map((name) => `WORKBUDDY_VERIFIER_LLM_${name}`);
  await refused(open("web", root).read({ id: "docs/tin" }), /asks a model.*WORKBUDDY_VERIFIER_LLM_MODEL/);
  const { variables } = (await open("web", root, { verifier: { env } }).read({ id: "docs/tin" })).container.verifier;
  assert.equal([variables[env[1]], variables.WEB_BENCH_LLM_JUDGE_MODE], [`$\{${env[1]}}`, "full"]);
  await refused(open("code", root).list(), /run "harness2 setup wb --subset code"/);
  await refused(open("code", join(root, datasetName("web"), "tasks")).list(), /is of the subset web, not code/);
  await refused(taskStream(sourceOf({ tasks: root }), {}), /needs WorkBuddy's verifier; add --bench wb/);
});

test("a split file names tasks by their folders, as the original's does", async () => {
  const tasks = writeWorkBuddy("office");
  const client = await connect({ cwd: project(), environment: {} });
  await refused(client.split("split.json", { bench: "wb", tasks }), /add --subset/);
  const { file } = await client.split("split.json", { bench: "wb", subset: "office", tasks });
  const { benchmark, train, test } = JSON.parse(readFileSync(file, "utf8"));
  // Python's random.Random("42:docs").shuffle(["tin", "zinc"]) puts tin first.
  assert.equal([benchmark, train, test], ["wb-office", ["tin"], ["lead", "zinc"]]);
  const half = await taskStream(open("office", tasks), { split: "train", splitFile: file });
  assert.equal(half, [{ id: "docs/tin", domain: "docs" }]);
});

test.run();
