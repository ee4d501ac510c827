import * as assert from "uvu/assert";
import { needs } from "../support/programs.ts";
import { until } from "../support/wait.ts";
import { callsIn, scriptedProject, start } from "./command-line.ts";

const test = needs("script");
const directory = scriptedProject({ hold: "" });

test("on a terminal progress is redrawn in place, and Ctrl-C gives exit 130", async () => {
  const { child, output, ended } = start(directory, ["--run", "held"], { terminal: true });
  await until(() => /0 of 1 task ended.*\$0\.00.*tax\/a +bases/s.test(output.stdout) && callsIn(directory).length > 0);
  child.stdin.write("\x03");
  const { code, stdout } = await ended;
  assert.is(code, 130, stdout);
  assert.ok(stdout.includes("\x1b[2K"), "no line was erased");
  assert.match(stdout, /Stopping.*Run held: interrupted/s);
});

test("on a terminal delete asks, and only a yes deletes", async () => {
  for (const [answer, result] of [
    ["\n", "Kept held."],
    ["Y\n", "Deleted held."],
  ]) {
    const { child, output, ended } = start(directory, ["delete", "held"], { terminal: true });
    await until(() => output.stdout.includes("[y/N]"));
    child.stdin.write(answer);
    assert.match((await ended).stdout, result);
  }
});

test.run();
