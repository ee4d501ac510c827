import { rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { newProject } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";

test("an archive of a stopped home, unpacked elsewhere, gives back the results with no call", async () => {
  const project = await newProject();
  const summary = await project.run();
  const [results, calls] = [project.results(summary), project.agent.calls.length];
  assert.ok(calls > 0);
  const [archive, home] = [join(scratch(), "harness2.tgz"), scratch("restored")];

  await execa("tar", ["-C", project.path(".harness2"), "-czf", archive, "."]);
  for (const lost of [".harness2", "runs"]) rmSync(project.path(lost), { recursive: true });
  await execa("tar", ["-C", home, "-xzf", archive]);

  const restored = await project.using((client) => client.resume({}), { home });
  assert.equal([restored.status, restored.spend.calls, project.agent.calls.length], ["done", calls, calls]);
  const outputs = (files) => Object.entries(files).filter(([path]) => path.includes("/output/"));
  assert.ok(outputs(results).length > 0);
  assert.equal(outputs(project.results(restored)), outputs(results));
});

test.run();
