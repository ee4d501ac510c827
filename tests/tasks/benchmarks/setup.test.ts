// Against a local repository and a loopback stand-in. No test reaches the real hosts.
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import * as assert from "uvu/assert";
import { connect } from "../../../services/client/index.ts";
import { sourceOf } from "../../../services/tasks/sources.ts";
import { assertRefused, harness2, json, start } from "../../cli/command-line.ts";
import { project, refused } from "../../launch/settings/project.ts";
import { LEAK, listening, passingTo, startCompany } from "../../support/company-network.ts";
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
async function startHub(intercept = (_path, _response) => false, extra = {}, sha = SHA) {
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
    requests.push(request.headers.range ? `${path} ${request.headers.range}` : path);
    const from = Number(/\d+/.exec(request.headers.range) ?? 0);
    if (intercept(path, response)) return;
    const resolved = request.url.replace(`/datasets/o/n/resolve/${sha}/`, "/cdn/");
    if (path === "/api/datasets/o/n/revision/main?blobs=true") response.end(JSON.stringify({ sha, siblings }));
    else if (resolved !== request.url) response.writeHead(302, { location: resolved }).end();
    else if (!path.startsWith("/cdn/")) response.writeHead(404).end();
    else {
      if (from > 0) response.writeHead(206, { "content-range": `bytes ${from}-/*` });
      response.end(files[path.slice("/cdn/".length)].slice(from));
    }
  });
  return { from: `http://127.0.0.1:${await listening(server)}/datasets/o/n`, requests };
}

/** git's own server, which like GitHub's can leave files out. `intercept` sees each request that asks for files. */
async function startGitServer(repository, intercept = (_response) => false) {
  const batches = [];
  const settings = ["-c", "uploadpack.allowFilter=true", "-c", "uploadpack.allowAnySHA1InWant=true"];
  const server = createServer(async (request, response) => {
    const body = await buffer(request.headers["content-encoding"] ? request.pipe(createGunzip()) : request);
    const wanted = String(body).split("want ").length - 1;
    if (wanted > 1 && batches.push(wanted) && intercept(response)) return;
    const isGreeting = request.method === "GET";
    response.setHeader("content-type", `application/x-git-upload-pack-${isGreeting ? "advertisement" : "result"}`);
    const words = ["upload-pack", "--stateless-rpc", ...(isGreeting ? ["--advertise-refs"] : []), repository];
    const git = spawn("git", [...settings, ...words], { env: { PATH: process.env.PATH, GIT_PROTOCOL: "version=2" } });
    if (!isGreeting) git.stdin.end(body);
    git.stdout.pipe(response);
  });
  return { from: `http://127.0.0.1:${await listening(server)}`, batches };
}

async function setup(cwd, bench, options) {
  return (await connect({ cwd, environment: { PATH: process.env.PATH } })).setup(bench, { toolkit: false, ...options });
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
  const fetched = await json(cwd, "setup", "lab", "--from", from, "--revision", revision, "--no-toolkit");
  assert.equal(fetched, { bench: "lab", directory, from, revision, tasks: 3, status: "fetched", toolkit: null });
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
  assertRefused(await harness2(cwd, "setup", "harbor"), /setup: "harbor" is unknown; use lab, jb, or wb/);
  const withoutGit = await connect({ cwd, environment: { PATH: cwd } });
  await refused(withoutGit.setup("lab", { from, toolkit: false }), /git is not on PATH/);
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
]) {
  test(`${name} is named and gives no benchmark, and the next setup goes on`, async () => {
    const cwd = project();
    const faulty = await startHub((path, reply) => path.endsWith(ending) && answer(reply));
    assert.match(await refused(setup(cwd, "jb", faulty), pattern), "run setup again to go on");
    assert.not(existsSync(join(cwd, "benchmarks/jb")));
    assert.is((await setup(cwd, "jb", await startHub())).tasks, 3);
    assert.equal(readdirSync(join(cwd, "benchmarks")), ["jb"]);
  });
}

test("a sign-in page is named, and leaves nothing", async () => {
  const cwd = project();
  await refused(
    setup(cwd, "jb", await startHub((_, response) => response.end("<html>"))),
    /not a list of a data set's/,
  );
  assert.equal(readdirSync(cwd), []);
});

/** Ends with all of the data set fetched but the end of the ledger. */
async function breakOff(cwd) {
  let tries = 0;
  const hub = await startHub((path, response) => {
    if (path !== `/cdn/${LEDGER}`) return false;
    if (tries++ > 0) return response.writeHead(404).end();
    const all = Object.keys(filesIn(writeJobBench())).length + 1;
    const begun = () => Object.entries(filesIn(cwd)).filter(([name, text]) => name.includes("/main/") && text).length;
    response.write("a,");
    until(() => begun() === all).then(() => response.destroy());
    return true;
  });
  await refused(setup(cwd, "jb", hub), /answered 404/);
}

const partOf = (cwd) => Object.keys(filesIn(cwd)).find((name) => name.endsWith("100%.csv"));
const fetchedBy = ({ requests }) => requests.filter((path) => path.startsWith("/cdn/"));

test("the next setup fetches only the bytes that are lacking", async () => {
  const [cwd, hub] = [project(), await startHub()];
  await breakOff(cwd);
  await setup(cwd, "jb", hub);
  assert.equal([fetchedBy(hub), filesIn(cwd)[partOf(cwd)]], [[`/cdn/${LEDGER} bytes=2-`], "a,b\r\n"]);
});

test("kept bytes that are wrong, or of another commit, are fetched anew", async () => {
  const [damaged, older] = [project(), project()];
  await Promise.all([damaged, older].map(breakOff));
  writeFileSync(join(damaged, partOf(damaged)), "x,");
  await setup(damaged, "jb", await startHub());
  assert.is(filesIn(damaged)[partOf(damaged)], "a,b\r\n");
  const card = "dataset/clerks/task1/task_card.md";
  const changed = filesIn(writeJobBench())[card.replace("/", "/main/")].toUpperCase();
  await setup(older, "jb", await startHub(undefined, { [card]: changed }, "cd".repeat(20)));
  assert.is(readFileSync(join(older, "benchmarks/jb", card.replace("/", "/main/")), "utf8"), changed);
});

test("git goes on after a reset, and in the next setup, without the files that it has", async () => {
  const repository = writeLab(
    project(Object.fromEntries(Array.from({ length: 520 }, (_, n) => [`more/${n}`, `${n}`]))),
  );
  const revision = commit(repository);
  const faults = [() => false, (response) => response.destroy(), (response) => response.writeHead(404).end()];
  const { from, batches } = await startGitServer(repository, (response) => faults.shift()?.(response));
  const cwd = project();
  await refused(setup(cwd, "lab", { from, revision }), /404.*run setup again to go on/);
  assert.is((await setup(cwd, "lab", { from, revision })).tasks, 3);
  assert.equal(batches, [500, 26, 26, 26]);
  assert.is(readFileSync(join(cwd, "benchmarks/lab/more/519"), "utf8"), "519");
});

test("both origins are reached through the proxy and under the authority that .env names", async () => {
  const repository = writeLab();
  commit(repository);
  for (const [bench, { from }] of [
    ["lab", await startGitServer(repository)],
    ["jb", await startHub()],
  ]) {
    const { origin, pathname } = new URL(from);
    const { environment } = await startCompany(passingTo(origin));
    const cwd = project({
      ".env": Object.entries(environment)
        .map((pair) => pair.join("="))
        .join("\n"),
    });
    const words = (host) => [
      "setup",
      bench,
      "--from",
      `https://${host}${pathname}`,
      "--revision",
      "main",
      "--no-toolkit",
    ];
    const barred = await harness2(cwd, ...words("barred.test"), "--log-level", "debug");
    assert.match(barred.stderr, /\b403\b/);
    assert.not.match(barred.stderr, LEAK);
    assert.is((await json(cwd, ...words("host.test"))).tasks, 3);
  }
});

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
  const { child, ended } = start(cwd, ["setup", bench, "--from", hub.from, "--no-toolkit"]);
  await until(() => hub.requests.some(isHeld), "the download to begin");
  child.kill(signal);
  return ended;
}

for (const bench of ["lab", "jb"]) {
  test(`Ctrl-C during the fetch of ${bench} gives no benchmark`, async () => {
    const cwd = project();
    const { code, stdout } = await stopMidway(cwd, bench, "SIGINT");
    assert.equal([code, stdout, existsSync(join(cwd, "benchmarks", bench))], [130, "", false]);
  });
}

test("a killed fetch gives no benchmark, and the next one takes over what it left", async () => {
  const cwd = project();
  await stopMidway(cwd, "jb", "SIGKILL");
  assert.not(existsSync(join(cwd, "benchmarks/jb")));
  assert.is(readdirSync(join(cwd, "benchmarks")).length, 1);
  const { stderr } = await harness2(cwd, "setup", "jb", "--from", (await startHub()).from, "--no-toolkit");
  assert.match(stderr, "Going on with the earlier download");
  assert.equal(readdirSync(join(cwd, "benchmarks")), ["jb"]);
});

test.run();
