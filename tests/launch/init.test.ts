import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { initProject } from "../../services/launch/init/init.ts";
import { prepareLaunch } from "../../services/launch/refine/prepare.ts";
import { locate } from "../../services/launch/settings/location.ts";
import { project, refused, settingsIn } from "./settings/project.ts";

const read = (...path) => readFileSync(join(...path), "utf8");

test("a new project passes every check of a launch", async () => {
  const cwd = join(project(), "new project");
  await initProject(cwd, {});
  const launch = await prepareLaunch(await locate({}, cwd, {}), await settingsIn(cwd));
  assert.is(launch.stream.length, 1);
  assert.match(launch.agents.solver.model, /^anthropic\//);
});

test("the provider follows the key that is set, which is never written", async () => {
  const cwd = project();
  await initProject(cwd, { ANTHROPIC_API_KEY: "", GOOGLE_API_KEY: "made-up-key" });
  assert.match((await settingsIn(cwd)).agents.solver.model, /^google\//);
  assert.not.match(read(cwd, "harness2.yaml"), "made-up-key");
});

test("keeps what is there and adds only the missing ignore lines", async () => {
  const cwd = project({ "harness2.yml": "k: 3", "tasks/a/task.md": "mine", ".gitignore": "/runs/\r\ndist" });
  assert.equal(await initProject(cwd, {}), {
    written: ["harness/system.md", ".gitignore"],
    kept: ["harness2.yml", "tasks"],
  });
  assert.equal((await initProject(cwd, {})).written, []);
  assert.is(read(cwd, "harness2.yml"), "k: 3");
  assert.is(read(cwd, ".gitignore"), "/runs/\r\ndist\n.env\n.harness2\n");
});

test("a file in place of the folder is refused", () =>
  refused(initProject(join(project({ file: "" }), "file"), {}), /file: is in the way/));

test.run();
