import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { assertProblems } from "../harness/folders.ts";
import { CLAUDE_PROJECT } from "../harness/projects.ts";
import { newProject } from "../support/project.ts";

test("in a run, improvers hear of the project, and a repair gets no credit for the rejected edit's faults", async () => {
  const project = await newProject({ files: CLAUDE_PROJECT, settings: { harness: "." } });
  const repairs = [];
  project.agent.script = ({ role, workspace, prompt }) => {
    if (role !== "proposer") return undefined;
    const path = (name) => join(workspace, "context/harness", name);
    if (prompt.includes("Your last edit was rejected"))
      repairs.push([prompt, readFileSync(path("project/.mcp.json"), "utf8")]);
    else for (const name of ["project/.mcp.json", "hooks.json"]) writeFileSync(path(name), "(");
    return { reply: "Done." };
  };
  await project.run({ k: 1 });
  assert.ok(repairs.length > 0);
  for (const [prompt, servers] of repairs) {
    assert.match(prompt, /`project\/<path>`.*Some files are carried.*project\/.mcp.json: holds settings/s);
    assert.is(servers, CLAUDE_PROJECT[".mcp.json"]);
  }
  const stages = await project.events({ type: "stage.ended" });
  const { rejections } = stages.find(({ data }) => data.rejections.length > 0).data;
  assertProblems(rejections[1], /^hooks.json: is not valid JSON/);
});

test.run();
