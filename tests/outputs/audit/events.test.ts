import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { isRunning, serversOf } from "../../support/embedded-server.ts";
import { collect, newProject, refusalOf } from "../../support/project.ts";
import { usual } from "../../support/scripted-agent.ts";
import { until } from "../../support/wait.ts";

const project = await newProject({ tasks: ["tax/a", "tax/b"], settings: { k: 2 } });
const linesOf = (text) =>
  text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

test("a follower that came first hears every event once, across a server that is killed", async () => {
  const follower = project.cli(["events", "--follow", "--json", "--run", "r"]);
  let [heard, said] = ["", ""];
  follower.stdout.on("data", (text) => (heard += text));
  follower.stderr.on("data", (text) => (said += text));
  await until(() => said.includes('Waiting for run "r"'));
  project.agent.usd = 0.5;
  const [server] = serversOf(project.path(".harness2"));
  project.agent.script = async (call) => {
    if (call.name === "tax/a parallel/select selector" && isRunning(server)) {
      await until(() => heard.includes("selection.started"));
      process.kill(server, "SIGKILL");
    }
    return call.role === "composer"
      ? { reply: `<notes>\u001b[2Jkept ${usual(call).reply.length > 0}</notes>` }
      : undefined;
  };
  await project.run({ run: "r" });
  await until(() => heard.includes("launch.ended") && heard.endsWith("\n"));
  assert.is(serversOf(project.path(".harness2")).length, 2);
  follower.kill("SIGINT");
  assert.is((await follower).exitCode, 130);
  assert.equal(linesOf(heard), await project.events());
});

test("a cursor inside a message, a task and types narrow the log, and a mistyped one is named", async () => {
  await project.using(async (client) => {
    const all = await collect(client.events());
    const at = all.findIndex(({ seq }) => seq % 100 === 2);
    assert.equal(await collect(client.events({ from: all[at].seq })), all.slice(at));
    assert.equal(
      await collect(client.events({ task: "b", type: "Stage, call.ended" })),
      all.filter(({ task, type }) => task === "tax/b" && /^stage|call.ended/.test(type)),
    );
    assert.match(await refusalOf(collect(client.events({ type: "call.endde" }))), 'did you mean "call.ended"');
    assert.match(await refusalOf(collect(client.events({ task: "tax/c" }))), "unknown task");
  });
  assert.match(
    (await project.cli(["events", "--type", "task.ended"])).stdout,
    /^ +\d+ {2}20\S+Z {2}task.ended +tax\/a {2}ok$/m,
  );
});

test("explain leads from the delivered bytes to the lessons shown, with costs, workers and reuse", async () => {
  project.write("prompts/select.md", "Choose.\n");
  project.configure({ prompts: "prompts" });
  project.agent.script = () => undefined;
  const summary = await project.run({ run: "r" });
  const [arm] = (await project.using((client) => client.explain("tax/b"))).arms;
  const [{ path, sha256 }] = arm.delivered;
  assert.is(
    createHash("sha256")
      .update(readFileSync(project.path("runs/r", path)))
      .digest("hex"),
    sha256,
  );
  const { selection } = summary.tasks[1].modes.parallel;
  assert.equal([arm.selection.label, arm.selection.why], [selection.label, selection.why]);
  assert.equal(
    arm.stages.map(({ label }) => label),
    [selection.label, "dom2", "dom1", "inv2", "inv1"],
  );
  assert.equal(arm.stages[0].changed, ["memory.md"]);
  assert.equal(
    arm.lessonsShown.map(({ task }) => task),
    ["tax/a"],
  );
  const [chose, composed] = [arm.selection.calls[0], arm.stages[0].calls[0]];
  assert.equal([chose.reusedFrom, chose.usd, composed.reusedFrom, composed.usd], [null, 0.5, 1, 0.5]);
  const claims = await project.events({ task: "tax/b", type: "call.claimed" });
  assert.equal([composed.worker, chose.worker], [claims[0].data.worker, claims.at(-1).data.worker]);
  const { stdout } = await project.cli(["explain", "b"]);
  assert.match(stdout, "reused from pass 1");
  assert.match(stdout, "[2Jkept true");
  assert.not.match(stdout, "\u001b");
});

test("a running call's steps can be watched, with its secrets masked", async () => {
  const script = 'echo "working with $MY_KEY"; until [ -e "$GO" ]; do sleep 0.1; done; exit 1';
  const solver = { command: ["bash", "-c", script], env: ["MY_KEY", "GO"] };
  const watched = await newProject({ settings: { agents: { solver } } });
  const environment = { ...watched.environment(), MY_KEY: "made-up-key-0123456789", GO: watched.path("go") };
  await watched.using(
    async (client) => {
      const running = client.run();
      await until(() =>
        collect(client.steps("tax/a", "base1")).then(
          (steps) => steps.length,
          () => 0,
        ),
      );
      const [{ step, attempt }] = await collect(client.steps("tax/a", "base1"));
      watched.write("go", "");
      await running;
      assert.is(attempt, 1);
      assert.match(step.text, "working with");
      assert.not.match(step.text, "made-up-key");
    },
    { environment },
  );
});

test.run();
