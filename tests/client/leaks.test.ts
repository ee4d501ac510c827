import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { names, newProject, newServedProject, SCRIPTED } from "../support/project.ts";
import { filesIn } from "../support/scripted-agent.ts";

const LONG = "The answer names the quokka surcharge and gives the clause of the lease that it comes from.";
const SHORT = "The total to repay is 467.10.";
const RUBRIC = { "tasks/tax/a/grading/rubric.yaml": `criteria:\n  - text: ${SHORT}\n  - text: ${LONG}\n` };
const deliver = ({ workspace }, text) => writeFileSync(join(workspace, "output/answer.txt"), text);

test("a rollout that shows the grading text is withheld from evidence and selection, and never quoted", async () => {
  const project = await newServedProject({ files: RUBRIC });
  const shown = [];
  project.agent.script = (call) => {
    if (call.role !== "solver") return void shown.push(call.prompt, filesIn(call.workspace));
    if (call.label === "base1")
      return { reply: JSON.stringify({ fetched: LONG.toUpperCase().replaceAll(" THE ", "\n  the ") }) };
    deliver(call, call.label === "agg1" ? LONG : SHORT);
    return { reply: `${SHORT}\n` };
  };
  const summary = await project.run({ k: 2 });
  const { selection } = summary.tasks[0].modes.parallel;
  assert.equal([summary.tasks[0].status, selection.label, selection.dropped[0].label], ["ok", "agg2", "agg1"]);
  assert.match(selection.dropped[0].cause, /withheld.*grading text/);
  const events = await project.events();
  const withheld = events.filter(({ type, data }) => type === "call.reported" && data.outcome.failure === "withheld");
  assert.equal(
    withheld.map(({ data }) => [data.call, data.transcript.trajectory]),
    [
      ["base1", null],
      ["parallel/agg1/rollout", null],
    ],
  );
  assert.not.match(JSON.stringify([shown, events, project.results(summary)]), /quokka/i);
});

test("a withheld base is not ok, and words that the task itself gives are no leak", async () => {
  const files = { ...RUBRIC, "tasks/tax/b/grading/rubric.yaml": `criteria: [{ text: "${LONG}" }]` };
  const project = await newServedProject({
    tasks: ["tax/a", "tax/b"],
    files: { ...files, "tasks/tax/b/input/brief.txt": LONG },
  });
  project.agent.script = (call) => {
    if (call.role !== "solver") return;
    deliver(call, "3");
    return { reply: LONG };
  };
  assert.equal(
    (await project.run()).tasks.map(({ status }) => status),
    ["base-failed", "ok"],
  );
});

test("grading added later is held against earlier rollouts, and reaches tasks that inherited a lesson", async () => {
  const project = await newServedProject({ tasks: ["tax/a", "tax/b"] });
  project.agent.script = ({ name }) => (name === "tax/a parallel/inv1 solver" ? { reply: LONG } : undefined);
  await project.run();
  for (const [path, text] of Object.entries(RUBRIC)) project.write(path, text);
  assert.match((await project.plan()).tasks[0].causes.join(), /new grading text/);
  await project.run();
  assert.ok(
    ["tax/a parallel/inv1 solver", "tax/b parallel/inv1 proposer"].every((name) => names(project.calls).includes(name)),
  );
  assert.not.ok(project.calls.some(({ mode }) => mode === "base"));
  await project.run();
  assert.equal(project.calls, []);
});

test("no planted secret reaches the store, the results or the terminal", async () => {
  const secrets = {
    MY_KEY: "planted-key-3f9a1c77",
    SESSION: 'planted"session"91',
    REMOTE: "https://bot:planted-pass-55@example.test/x.git",
  };
  const solver = { ...SCRIPTED, env: [...SCRIPTED.env, ...Object.keys(secrets)] };
  const dotenv = Object.entries(secrets)
    .map(([name, value]) => `${name}='${value}'\n`)
    .join("");
  const files = { ".env": dotenv, "tasks/tax/a/input/notes.txt": `Sign in with ${secrets.MY_KEY}.` };
  const project = await newProject({ settings: { agents: { solver }, k: 2 }, files });
  const said = `${secrets.MY_KEY} ${secrets.SESSION} git push planted-pass-55 ${btoa(secrets.MY_KEY)}`;
  project.agent.script = (call) => {
    // The key lies across the end of a chunk.
    if (call.role === "solver") deliver(call, "x".repeat(256 * 1024 - 5) + said);
    if (call.role === "composer") writeFileSync(join(call.workspace, "context/harness/memory.md"), said);
    if (call.role === "proposer") writeFileSync(join(call.workspace, "context/harness", secrets.MY_KEY), said);
    return {
      reply: `<why>${said}</why><choice>A</choice><cue>${said}</cue><lesson>${said}</lesson><evidence>e</evidence>`,
    };
  };
  const { exitCode, stdout, stderr } = await project.cli(["run", "--json"]);
  assert.is(exitCode, 0, stderr);
  assert.match(stdout, "[secret]");
  const stored = [".harness2", "runs"].flatMap((folder) =>
    readdirSync(project.path(folder), { recursive: true }).map((path) => project.path(folder, path)),
  );
  const everything = [
    stdout,
    stderr,
    ...stored.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "latin1")),
  ].join();
  assert.match(everything, "git push [secret]");
  assert.not.ok(/planted/.test(everything) || everything.includes(btoa(secrets.MY_KEY).slice(0, 20)));
});

test.run();
