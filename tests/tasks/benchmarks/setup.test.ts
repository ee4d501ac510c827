// Against a local repository and a loopback stand-in. No test reaches the real hosts.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { connect } from "../../../services/client/index.ts";
import { sourceOf } from "../../../services/tasks/sources.ts";
import { assertRefused, harness2, json, start } from "../../cli/command-line.ts";
import { project, refused } from "../../launch/settings/project.ts";
import { needs } from "../../support/programs.ts";
import { filesIn } from "../../support/scripted-agent.ts";
import { until } from "../../support/wait.ts";
import { writeJobBench, writeLab } from "./fixtures.ts";

const test = needs("git");
const SHA = "ab".repeat(20);
const LEDGER = "dataset/clerks/task1/task_folder/März #1 100%.csv";

function commit(repository) {
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...words], {
      cwd: repository,
      env: { PATH: process.env.PATH },
      encoding: "utf8",
    }).trim();
  git("init", "-q", "-b", "main");
  git("add", ".");
  git("commit", "-qm", "Add tasks");
  return git("rev-parse", "HEAD");
}

/** `intercept` returns true when it has taken a request over. */
async function startHub(intercept = (_path, _response) => false, extra = {}) {
  const written = Object.entries(filesIn(writeJobBench())).map(([path, text]) => [path.replace("main/", ""), text]);
  const files = { ...Object.fromEntries(written), [LEDGER]: "a,b\r\n", "dataset_easy/x/task1/y": "easy", ...extra };
  const siblings = Object.entries(files).map(([rfilename, text]) => ({
    rfilename,
    size: Buffer.byteLength(text),
    ...(rfilename.endsWith(".csv") && { lfs: { sha256: createHash("sha256").update(text).digest("hex") } }),
  }));
  const requests = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url);
    requests.push(path);
    request.socket.unref();
    if (intercept(path, response)) return;
    const resolved = request.url.replace(`/datasets/o/n/resolve/${SHA}/`, "/cdn/");
    if (path === "/api/datasets/o/n/revision/main?blobs=true") response.end(JSON.stringify({ sha: SHA, siblings }));
    else if (resolved !== request.url) response.writeHead(302, { location: resolved }).end();
    else if (path.startsWith("/cdn/")) response.end(files[path.slice("/cdn/".length)]);
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { from: `http://127.0.0.1:${server.address().port}/datasets/o/n`, requests };
}

async function setup(cwd, bench, options) {
  return (await connect({ cwd, environment: { PATH: process.env.PATH } })).setup(bench, options);
}

/** What a run would record, with each of these folders as `--tasks`. */
function revisionsAt(bench, root, ...folders) {
  return Promise.all(
    folders.map(async (folder) => (await sourceOf({ bench, tasks: join(root, folder) }).benchmark()).revision),
  );
}

test("LAB is fetched at the commit asked for, without its history, and only once", async () => {
  const from = writeLab();
  const revision = commit(from);
  commit(writeLab(from, { ids: ["tax/later"] }));
  const cwd = project();
  const directory = join(cwd, "benchmarks/lab");
  const fetched = await json(cwd, "setup", "lab", "--from", from, "--revision", revision);
  assert.equal(fetched, { bench: "lab", directory, from, revision, tasks: 3, status: "fetched" });
  assert.equal(readdirSync(directory).sort(), [".gitignore", ".harness2-download.json", "tasks"]);
  assert.equal(readdirSync(join(cwd, "benchmarks")), ["lab"]);
  assert.is(JSON.parse(readFileSync(join(directory, ".harness2-download.json"), "utf8")).revision, revision);
  assert.equal(await setup(cwd, "lab", { from }), { ...fetched, status: "present" });
  await refused(setup(cwd, "lab", { from, revision: "main" }), new RegExp(`holds .* at ${revision}; remove it`));
  assert.is((await setup(cwd, "lab", { from, revision: "main", tasks: "newer" })).tasks, 4);
  assert.is((await json(cwd, "plan", "--bench", "lab", "--model", "anthropic/m")).tasks.length, 3);
  assert.equal(await revisionsAt("lab", directory, "", "tasks"), [revision, revision]);
  assert.equal(await revisionsAt("lab", from, ""), [null]);
});

test("a wrong commit, a repository without tasks and a dry run leave nothing", async () => {
  const from = project({ "README.md": "Something else.\n" });
  commit(from);
  const cwd = project();
  await refused(setup(cwd, "lab", { from }), /git says: .*b58a28ae9fde5ee4b810e53b4fd0a1915325a35d/);
  await refused(setup(cwd, "lab", { from, revision: "main" }), /the download: holds no LAB tasks/);
  await refused(setup(cwd, "lab", { from: join(from, "gone") }), /could not be fetched/);
  assert.is((await setup(cwd, "lab", { from, dryRun: true })).status, "planned");
  assertRefused(await harness2(cwd, "setup", "wb"), /setup: "wb" is unknown; use lab or jb/);
  const withoutGit = await connect({ cwd, environment: { PATH: cwd } });
  await refused(withoutGit.setup("lab", { from }), /git is not on PATH/);
  assert.equal(readdirSync(cwd), []);
});

test("JobBench's main split is fetched at the commit that its branch names, through a rate limit", async () => {
  let limited = 0;
  const hub = await startHub(
    (path, response) => path.endsWith(LEDGER) && limited++ < 2 && response.writeHead(429, { "retry-after": 0 }).end(),
  );
  const cwd = project({ "harness2.yaml": "bench: jb\ntasks: data/jobs\n" });
  const { revision, tasks } = await setup(cwd, "JobBench", hub);
  assert.equal([revision, tasks], [SHA, 3]);
  const { ".gitignore": ignored, ".harness2-download.json": record, ...data } = filesIn(join(cwd, "data/jobs"));
  assert.equal(data, { ...filesIn(writeJobBench()), [LEDGER.replace("/", "/main/")]: "a,b\r\n" });
  assert.equal([ignored, JSON.parse(record).revision], ["*\n", SHA]);
  assert.equal(await revisionsAt("jb", join(cwd, "data/jobs"), "", "dataset", "dataset/main"), [SHA, SHA, SHA]);
  hub.requests.length = 0;
  assert.equal([(await setup(cwd, "jb", hub)).status, hub.requests], ["present", []]);
});

for (const [name, ending, answer, pattern] of [
  ["a missing file", LEDGER, (response) => response.writeHead(404).end(), /answered 404/],
  ["a lasting outage", LEDGER, (response) => response.writeHead(503, { "retry-after": 0 }).end(), /answered 503/],
  ["changed bytes", LEDGER, (response) => response.end("a,c\r\n"), /does not match its published/],
  ["a short file", "task_card.md", (response) => response.end("T"), /does not match its published/],
  [
    "a cut connection",
    LEDGER,
    (response) => response.write("a", () => response.destroy()) || true,
    /other side closed/,
  ],
  ["a sign-in page", "blobs=true", (response) => response.end("<html>"), /not a list of a data set's files/],
]) {
  test(`${name} is named, and leaves nothing`, async () => {
    const cwd = project();
    await refused(setup(cwd, "jb", await startHub((path, reply) => path.endsWith(ending) && answer(reply))), pattern);
    assert.equal(readdirSync(cwd), []);
  });
}

test("a listed path may not lead out, and a folder of other files is not touched", async () => {
  const cwd = project({ "mine/notes.txt": "Keep me.\n" });
  const hub = await startHub(undefined, { "dataset/../../../../../out.txt": "out" });
  await refused(setup(cwd, "jb", hub), /leads out of the data set/);
  await refused(setup(cwd, "jb", { ...hub, tasks: "mine" }), /holds files that setup did not fetch/);
  assert.equal(filesIn(cwd), { "mine/notes.txt": "Keep me.\n" });
});

async function stopMidway(cwd, bench, signal) {
  const isHeld = (path) => path.endsWith(LEDGER) || path.includes("git-upload-pack");
  const hub = await startHub(isHeld);
  const { child, ended } = start(cwd, ["setup", bench, "--from", hub.from]);
  await until(() => hub.requests.some(isHeld), "the download to begin");
  child.kill(signal);
  return ended;
}

for (const bench of ["lab", "jb"]) {
  test(`Ctrl-C during the fetch of ${bench} leaves nothing`, async () => {
    const cwd = project();
    const { code, stdout } = await stopMidway(cwd, bench, "SIGINT");
    assert.equal([code, stdout, readdirSync(cwd)], [130, "", []]);
  });
}

test("a killed fetch gives no benchmark, and the next one clears up after it", async () => {
  const cwd = project();
  await stopMidway(cwd, "jb", "SIGKILL");
  assert.not(existsSync(join(cwd, "benchmarks/jb")));
  assert.is(readdirSync(join(cwd, "benchmarks")).length, 1);
  await setup(cwd, "jb", await startHub());
  assert.equal(readdirSync(join(cwd, "benchmarks")), ["jb"]);
});

test.run();
