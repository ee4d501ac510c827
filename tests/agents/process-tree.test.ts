import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compiledProgram } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/wait.ts";
import { runBuiltin, useTools } from "./builtin-calls.ts";
import { isRunning, prepareScript } from "./calls.ts";

const CHILD = "sh -c 'echo $$ >> pids; exec sleep 100'";
const STUBBORN = `sh -c 'trap "" TERM; echo $$ >> pids; exec sleep 100'`;
/** Only Linux shows a process that has left its group. */
const ESCAPING =
  process.platform === "linux" ? [`setsid ${CHILD}`, `bash -c "set -m; env -i \\"\\$@\\" &" - ${CHILD}`] : [];
const TREE = [CHILD, `(${CHILD} &)`, ...ESCAPING];

/** Starts the children in the background, and makes the file `ready` once all have written their ids. */
function starting(children) {
  const wait = `until [ $(wc -l < pids) -gt ${children.length} ]; do sleep 0.02; done`;
  return `echo $$ > pids; ${children.join(" & ")} & ${wait}; touch ready`;
}

function survivors(folder) {
  assert.ok(existsSync(join(folder, "ready")), "the whole tree had started");
  return readFileSync(join(folder, "pids"), "utf8").trim().split("\n").filter(isRunning);
}

test("what a finished program left in the background ends with it", async () => {
  const { ending, reply, folders } = await prepareScript(`${starting(TREE)}; echo done`).run();
  assert.equal([ending.kind, reply, survivors(folders.workspace)], ["finished", "done\n", []]);
});

test("the deadline ends the whole tree, for either kind of agent, and keeps the draft and a half-written line", async () => {
  const settings = { timeoutSeconds: 3 };
  const script = `printf draft > output/a; printf 'one\\nhal'; ${starting([...TREE, STUBBORN])}; wait`;
  await useTools([]);
  const results = await Promise.all([
    prepareScript(script, { settings }).run(),
    runBuiltin([{ tool: "bash", args: { command: script } }], { settings }),
  ]);
  for (const { ending, read, folders, steps } of results) {
    assert.equal(ending, { kind: "stopped", limit: "timeoutSeconds" });
    assert.equal([read("output/a"), survivors(folders.workspace)], ["draft", []]);
    assert.match(steps[0].text ?? steps[0].output, /^one\nhal/);
  }
});

test("a stop from outside lets the program save and report, and returns once the tree has ended", async () => {
  const save = `trap 'echo "{\\"usd\\":1}" > "$HARNESS2_USAGE_FILE"; exit 0' TERM`;
  const { run, at, abort } = prepareScript(`${save}; ${starting(TREE)}; wait`);
  const running = run();
  await until(() => existsSync(at("ready")));
  abort();
  const { ending, spend, folders } = await running;
  assert.equal([ending.failure, spend.usd, survivors(folders.workspace)], ["interrupted", 1, []]);
});

test("one call's end leaves another call's processes alone", async () => {
  const other = prepareScript(`${starting([CHILD])}; wait`);
  const running = other.run();
  await until(() => existsSync(other.at("ready")));
  await prepareScript(starting(TREE)).run();
  const alive = survivors(other.at("."));
  other.abort();
  await running;
  assert.is(alive.length, 2);
});

test("the tree ends when the worker gets kill -9, or its whole group gets Ctrl-C", async () => {
  const program = compiledProgram("agents/parent");
  const children = [...TREE, STUBBORN];
  const killers = [(pid) => process.kill(pid, "SIGKILL"), (pid) => process.kill(-pid, "SIGINT")];
  await Promise.all(
    killers.map(async (kill) => {
      const folder = scratch("parent");
      const args = [program, `${starting(children)}; wait`, folder];
      const parent = spawn(process.execPath, args, {
        detached: true,
        stdio: "ignore",
        env: { ...process.env, TMPDIR: folder },
      });
      await until(() => existsSync(join(folder, "ready")));
      const before = survivors(folder).length;
      kill(parent.pid);
      await until(() => survivors(folder).length === 0, "the tree to end", 30_000);
      assert.is(before, children.length + 1);
    }),
  );
});

test.run();
