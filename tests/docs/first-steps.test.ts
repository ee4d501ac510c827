import { readdirSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { COMMAND_SECTIONS } from "../../services/cli/command-list.ts";
import { assertRefused, harness2 } from "../cli/command-line.ts";
import { scratch } from "../support/scratch.ts";

test("a command that only reads leaves the wrong folder empty, and says what to do", async () => {
  const folder = scratch();
  const [check, ui, follow, status] = await Promise.all(
    ["check", "ui --port 0", "events --follow --run r", "status", "plan", "runs", "report", "verify"].map((line) =>
      harness2(folder, ...line.split(" ")),
    ),
  );
  assert.match(check.stdout, /FAILED .*harness2 init.*\nok +server/);
  for (const result of [ui, follow]) assertRefused(result, /holds no settings and no run/);
  assertRefused(status, /holds no run yet/);
  assert.equal(readdirSync(folder), []);
});

test("--help lists the commands under their headings", async () => {
  const { stdout } = await harness2(scratch(), "--help");
  for (const [heading, [[usage]]] of Object.entries(COMMAND_SECTIONS))
    assert.match(stdout, `\n${heading}:\n  ${usage}`);
  assert.not.match(stdout, "\nCommands:");
});

test.run();
