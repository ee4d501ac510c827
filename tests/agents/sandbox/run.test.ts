import * as assert from "uvu/assert";
import { needs } from "../../support/programs.ts";
import { newProject } from "../../support/project.ts";
import { plant } from "./planted.ts";

const test = needs("bwrap");

test("mounts start at the settings, and show no grading files or keys", async () => {
  const project = await newProject({
    files: { "tasks/tax/a/grading/notes.txt": "MARK", ".env": "K=MARK", "data/a.txt": "shown" },
  });
  project.write(
    "look.sh",
    `grep -rqs 'MAR[K]' ${project.directory} && exit 1; grep shown ${project.path("data/a.txt")}`,
  );
  const solver = { command: ["sh", "./look.sh"], mounts: ["data", "tasks/tax"] };
  project.configure({ sandbox: "auto", deliverable: "reply", agents: { solver } });
  const { exitCode, stdout, stderr } = await project.cli(["check", "--live"]);
  assert.is(exitCode, 0, stdout + stderr);
  assert.match(stdout, /solver.*in a sandbox; it answered/);
});

test("where no sandbox can be had, run stops with one line that names the way on", async () => {
  const project = await newProject({ settings: { sandbox: "auto" } });
  const broken = plant({ bwrap: "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1\n" });
  const env = { ...project.environment(), PATH: `${broken}:${process.env.PATH}` };
  const { exitCode, stderr } = await project.cli(["run"], { env });
  assert.is.not(exitCode, 0);
  assert.match(stderr, /^.*bwrap: no namespaces.*--sandbox none.*$/);
  assert.equal(project.agent.calls, []);
});

test.run();
