// The released fixtures, against a copy of the code as a later release might have it: every message of the core is
// reworded, and there is one more prompt and one more kind of agent.
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import ts from "typescript";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { collect } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { filesIn } from "../support/scripted-agent.ts";
import { GOING_ON, HOME_EXPECTED, releasedHome } from "./released-home.ts";
import { ARCHIVE, EXPECTED, RUN, releasedProject } from "./released-run.ts";

const CORE = ["events", "machines", "services/projections", "services/decisions", "services/coordinator"];
/** Agents read this file's words, so they belong to the method's version and are no messages. */
const TOLD = "machines/refine/told.ts";
const MARK = "~";

/** Marks the space between any two words of any text in a source file. */
function reworded(source: string): string {
  const file = ts.createSourceFile("", source, ts.ScriptTarget.Latest);
  const characters = source.split("");
  (function visit(node: ts.Node) {
    if (ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node)) {
      const start = node.getStart(file);
      for (const { index } of node.getText(file).matchAll(/(?<=[a-z:;,]) | (?=[a-z])/g))
        characters[start + index] = MARK;
    }
    node.forEachChild(visit);
  })(file);
  return characters.join("");
}

async function changedRelease() {
  const root = scratch("changed");
  for (const part of ["package.json", "deploy", "events", "machines", "prompts", "services"]) {
    cpSync(part, join(root, part), { recursive: true });
  }
  symlinkSync(resolve("node_modules"), join(root, "node_modules"));
  function edit(file: string, change: (source: string) => string) {
    writeFileSync(join(root, file), change(readFileSync(join(root, file), "utf8")));
  }
  const insert = (file: string, before: string, text: string) =>
    edit(file, (source) =>
      source.includes(before) ? source.replace(before, text + before) : assert.unreachable(file),
    );

  const sources = CORE.flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)));
  for (const file of sources) if (file.endsWith(".ts") && file !== TOLD) edit(file, reworded);
  writeFileSync(join(root, "prompts/hunch.md"), "Say whether this is worth refining.\n");
  insert("events/refine/terms.ts", '"reflect"', '"hunch", ');
  insert("services/roles/prompts/templates.ts", "select:", "hunch: selectorPrompt, ");
  insert("events/agent.ts", '"builtin"', '"robot", ');
  insert("services/agents/registry.ts", "builtin:", "robot: () => loadAgent('command'), ");
  await execa(process.execPath, [join(root, "deploy/build.mjs")]);
  return import(join(root, "dist/services/client/index.js"));
}

const { connect: connectChanged } = await changedRelease();
const unmarked = (value) => JSON.parse(JSON.stringify(value).replaceAll(MARK, " "));

async function using(project, run: string, use) {
  const client = await connectChanged({ cwd: project.directory, run, environment: project.environment("none") });
  await use(client).finally(() => client.close());
}

test("the archive verifies, replays to the same files, and goes on with no call", async () => {
  const { head, failed, results } = JSON.parse(readFileSync(EXPECTED, "utf8"));
  const project = releasedProject();
  await using(project, RUN, async (client) => {
    assert.equal((await client.verify({ file: ARCHIVE, head })).faults, []);
    await client.import(ARCHIVE);
    assert.equal(filesIn((await client.replay({ until: failed.seq })).results), failed.results);
    assert.equal(filesIn((await client.replay()).results), results);
    const calls = [
      (await client.resume()).spend.newCalls,
      (await client.run()).spend.newCalls,
      (await client.judge()).newCalls,
    ];
    assert.equal(calls, [0, 0, 0]);
    const { data } = (await collect(client.events({ type: "launch.started" }))).at(-1);
    assert.ok(data.pins.prompts.hunch, "the new prompt was pinned");
  });
});

test("every run of the home verifies, replays to the same files, and goes on with the same calls", async () => {
  const home = await releasedHome();
  for (const [run, { head, stored, goingOn }] of Object.entries(JSON.parse(readFileSync(HOME_EXPECTED, "utf8")))) {
    await using(home, run, async (client) => {
      assert.equal((await client.verify({ head })).faults, [], run);
      assert.equal(filesIn((await client.replay({ out: `replayed-${run}` })).results), stored.results, run);
      assert.equal(await home.callsOf(() => GOING_ON[run](client)), goingOn.calls, run);
      assert.equal(unmarked(filesIn(home.results(run))), goingOn.results, run);
      assert.equal((await client.verify({ head })).faults, [], run);
    });
  }
  // What the changed code wrote is worded by whichever code shows it.
  const lastReasons = async (client) => (await collect(client.events({ type: "call.requested" }))).at(-1).data.reason;
  await using(home, "capped", async (client) => assert.is(await lastReasons(client), "it~has~no~result~yet"));
  const client = await home.connect("capped");
  assert.equal([await lastReasons(client), (await client.verify()).faults], ["it has no result yet", []]);
  await client.close();
});

test.run();
