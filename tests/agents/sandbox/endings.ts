// What every sandbox promises of processes, also the one that confines nothing.
import { spawn, spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { compiledProgram } from "../../support/programs.ts";
import { scratch } from "../../support/scratch.ts";
import { until } from "../../support/wait.ts";
import { scriptIn } from "./planted.ts";

/** A process that leaves its session and, if it is confined, its variables. It is known outside by its argument. */
function stray({ settings }) {
  const command = `sleep 300.${randomInt(1e9)}`;
  return {
    start: `${settings.sandbox === "none" ? "" : "env -i PATH=/bin:/usr/bin"} setsid ${command} &`,
    lives: () => spawnSync("pgrep", ["-fx", command]).status === 0,
  };
}

export function testEndings(test, place) {
  const sandboxed = scriptIn(place);

  test("input, exit code and errors pass through, and what is left behind ends", async () => {
    const { start, lives } = stray(place);
    const { reply, ending } = await sandboxed(`${start} cat; echo oh >&2; exit 3`).run();
    assert.equal([reply, ending.message, lives()], ["Do the task.", "sh exited with code 3: oh", false]);
  });

  test("at the deadline there is time to save", async () => {
    const script = "trap 'sleep 0.2 && echo saved > output/a; exit' TERM; sleep 300 & wait";
    const { ending, read } = await sandboxed(script, { settings: { timeoutSeconds: 1.5 } }).run();
    assert.equal([ending.kind, read("output/a")], ["stopped", "saved\n"]);
  });

  test("a tree that ignores the request to stop is killed", async () => {
    const { start, lives } = stray(place);
    const { run, abort } = sandboxed(`trap '' TERM; ${start} wait`);
    const result = run();
    await until(lives);
    abort();
    assert.equal([(await result).ending.failure, lives()], ["interrupted", false]);
  });

  test("the tree ends when the worker is killed", async () => {
    const { start, lives } = stray(place);
    const folder = scratch("worker");
    const args = [
      compiledProgram("agents/parent"),
      `trap '' TERM; ${start} touch ready; wait`,
      folder,
      JSON.stringify(place),
    ];
    const worker = spawn(process.execPath, args, { env: { PATH: process.env.PATH, TMPDIR: scratch("calls") } });
    await until(() => existsSync(join(folder, "ready")) && lives());
    worker.kill("SIGKILL");
    await until(() => !lives());
    assert.not.ok(lives());
    await until(() => (place.leftovers?.() ?? []).length === 0, "the container to go");
  });
}
