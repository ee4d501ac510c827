// The package as a stranger gets it. The install from git starts. The one from `npm pack` takes its place, which
// saves installing the same dependencies twice, and has the same files and takes the whole tour.
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { execa } from "execa";
import * as assert from "uvu/assert";
import { parse, stringify } from "yaml";
import { startModelServer } from "../support/model-server.ts";
import { needs } from "../support/programs.ts";
import { filesIn } from "../support/scripted-agent.ts";
import { FORMAT_2 } from "./released-methods.ts";
import { newStranger } from "./stranger.ts";

const test = needs("git", "npm", "bwrap");
const { version, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const NEEDED =
  /^(package\.json|README\.md|LICENSE|prompts\/(version-\d+\/)?[\w-]+\.md|services\/launch\/demo\/project\/.+|dist\/(events|machines|services)\/.+\.(js|d\.ts|css|py)|dist\/services\/.+\.cjs(\.LICENSE)?|dist\/libraries\/(LICENSE|[\w-]+\.(js|wasm))|dist\/services\/documents\/cmaps\/(LICENSE|[\w-]+\.bcmap))$/;

const { path, give, run } = await newStranger();
const installed = path("app/node_modules/harness2");
const harness2 = (folder: string, ...args: string[]) => run(folder, path("app/node_modules/.bin/harness2"), ...args);
const json = async (folder: string, ...args: string[]) =>
  JSON.parse((await harness2(folder, ...args, "--json")).stdout);

/** The working tree, so that what is not yet committed is tested too. */
async function makeRepository(): Promise<void> {
  const { stdout } = await execa("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of stdout.split("\0").filter(existsSync)) cpSync(file, path("source", file));
  give(".");
  await run("source", "git", "init");
  await run("source", "git", "add", ".");
  await run("source", "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Test");
}

/** Packing is the publisher's step, so it may use the checkout's dependencies. */
async function pack(): Promise<void> {
  symlinkSync(realpathSync("node_modules"), path("source/node_modules"));
  await execa("npm", ["pack", "--pack-destination", path()], { cwd: path("source") });
}

/** A scripted model: it shows wiring, never a gain. */
function model({ prompt, toolResults }) {
  if (prompt.includes("# Reflect"))
    return { text: "<cue>claims</cue><lesson>Count.</lesson><evidence>agg1</evidence>" };
  if (toolResults.length > 0) return { text: "<notes>Done.</notes>" };
  if (!prompt.includes("# Solve the task"))
    return { tool: "write", args: { path: "context/harness/tools.md", content: "Count the claims.\n" } };
  const settings = path("my project/harness2.yaml");
  const command = `{ grep -c ^C- input/claims.csv; test -e '${settings}' || echo confined; } > output/review.md`;
  return { tool: "bash", args: { command } };
}

test("it installs from a git URL, with no privilege, and starts", async () => {
  cpSync("tests/release/program", path("app"), { recursive: true });
  writeFileSync(path("app/package.json"), '{ "type": "module" }');
  await makeRepository();
  assert.is.not((await run(".", "id", "-u")).stdout, "0");
  await Promise.all([pack(), run("app", "npm", "install", `git+file://${path("source")}`)]);
  assert.equal(await json(".", "runs"), []);
});

test("it installs from npm pack, with the same files", async () => {
  const fromGit = ownFiles(installed);
  rmSync(installed, { recursive: true });
  const tools = ["typescript", "@types/node"].map((name) => `${name}@${devDependencies[name]}`);
  await run("app", "npm", "install", path(`harness2-${version}.tgz`), ...tools);
  assert.match(JSON.parse(readFileSync(path("app/package.json"), "utf8")).dependencies.harness2, /\.tgz$/);
  const fromPack = ownFiles(installed);
  assert.equal(Object.keys(fromPack), Object.keys(fromGit));
  assert.equal(
    Object.keys(fromPack).filter((file) => fromPack[file] !== fromGit[file]),
    [],
  );
});

/** npm may nest a dependency in the package's folder. */
function ownFiles(folder: string): Record<string, string> {
  return Object.fromEntries(Object.entries(filesIn(folder)).filter(([file]) => !file.startsWith("node_modules/")));
}

test("the package holds built code, prompts and the demo's project, and nothing else", () => {
  assert.equal(
    Object.keys(ownFiles(installed)).filter((file) => !NEEDED.test(file)),
    [],
  );
});

test("demo", async () => {
  assert.match((await harness2(".", "demo")).stdout, "6 of 6 tasks ok");
});

test("init, then run in the sandbox", async () => {
  await harness2(".", "init", "my project");
  const { baseUrl, close } = await startModelServer(model);
  const settings = parse(readFileSync(path("my project/harness2.yaml"), "utf8"));
  settings.agents.solver.baseUrl = baseUrl;
  writeFileSync(path("my project/harness2.yaml"), stringify(settings));
  writeFileSync(path("my project/.env"), "ANTHROPIC_API_KEY=made-up-key\n");
  give("my project");
  const { run, tasks } = await json("my project", "run").finally(close);
  const review = path("my project/runs", run, tasks[0].modes.parallel.selection.output, "review.md");
  assert.equal([tasks[0].status, readFileSync(review, "utf8")], ["ok", "8\nconfined\n"]);
});

test("eval and learn, on a list of tasks with a command agent", async () => {
  const rows = [..."abcdefg"].map((id) => ({ id, domain: "sums", request: `Add column ${id}.`, expected: "checked" }));
  const ids = rows.map(({ id }) => `sums/${id}`);
  const agent = { kind: "command", command: ["sh", "./agent.sh"] };
  const files = {
    "harness2.yaml": stringify({
      tasks: "tasks.jsonl",
      harness: "harness",
      sandbox: "none",
      agents: { solver: agent },
    }),
    "tasks.jsonl": rows.map((row) => JSON.stringify(row)).join("\n"),
    "split.json": JSON.stringify({ train: ids.slice(0, 2), test: ids.slice(2) }),
  };
  // The stored runs' prompts stay behind, so that those of the package are read.
  for (const name of ["agent.sh", "harness", "careful"])
    cpSync(join(FORMAT_2, "project", name), path("listed", name), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(path("listed", name), text);
  give("listed");

  const compared = await json("listed", "eval", "--harness", "careful", "--against", "harness", "--repeats", "1");
  assert.equal([compared.by, compared.verdict, compared.difference.wins], ["grades", "better", 7]);
  const learned = await json("listed", "learn", "--split-file", "split.json", "--repeats", "1", "--candidates", "2");
  assert.equal([learned.verdict, learned.difference.wins], ["better", 5]);
  assert.match(readFileSync(path("listed/runs", learned.run, "learned/harness.diff"), "utf8"), "+Check the sum.");
});

test("ui serves its page, what the page loads, and the run", async () => {
  const viewer = harness2("my project", "ui", "--port", "0");
  try {
    const [printed] = await Promise.race([once(viewer.stdout, "data"), viewer.then(() => [""])]);
    const url = String(printed).trim();
    const [cookie] = (await fetch(url, { redirect: "manual" })).headers.get("set-cookie").split(";");
    const get = async (address: string) => {
      const response = await fetch(new URL(address, url), { headers: { cookie } });
      assert.is(response.status, 200, address);
      return response.text();
    };
    const assets = (await get("/")).match(/(?<=")[^"]+\.(js|css)(?=")/g);
    assert.is(assets.length, 2);
    for (const asset of assets) assert.ok((await get(asset)).length > 1000, asset);
    assert.match(await get("/api/runs"), "tasks-builtin-k1");
  } finally {
    viewer.kill("SIGINT");
    await viewer;
  }
});

test("a strict TypeScript program compiles, reading every declaration that ships, and runs", async () => {
  const { stdout: listed } = await run("app", path("app/node_modules/.bin/tsc"), "--listFiles").catch((error) =>
    assert.unreachable(error.stdout.match(/.*error TS.*/g)?.join("\n") ?? error.message),
  );
  const read = new Set(listed.split("\n").map((file) => relative(installed, file)));
  assert.equal(
    Object.keys(ownFiles(installed)).filter((file) => file.endsWith(".d.ts") && !read.has(file)),
    [],
  );
  const { stdout } = await run("app", process.execPath, "main.js");
  assert.equal(JSON.parse(stdout), { greeting: "hello", ended: ["ok"], refused: true, machine: "task" });
});

test.run();
