import { readdirSync, readFileSync } from "node:fs";
import { execa } from "execa";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { machineChart } from "../../../services/outputs/charts/machines.ts";
import { CLI } from "../../support/project.ts";
import { scratch } from "../../support/scratch.ts";

const cwd = scratch();
const graph = (...args: string[]) =>
  execa(process.execPath, [CLI, "graph", ...args], { cwd, env: {}, extendEnv: false, reject: false });

test("each format is printed in an empty folder, which stays empty", async () => {
  const [mermaid, dot, svg, json] = await Promise.all([
    graph("stage"),
    graph("Stage", "--format", "DOT"),
    graph("stage", "--format", "svg"),
    graph("stage", "--json"),
  ]);
  assert.match(mermaid.stdout, /^stateDiagram-v2\n/);
  assert.match(mermaid.stdout, "stage_editing --> stage_repairing : call.ended [rejected]");
  assert.match(
    dot.stdout,
    '"stage.edited.fallenBack" -> "stage.closing" [label="[unprobed]", style=dashed, ltail="cluster_stage.edited"]',
  );
  assert.is(svg.stdout, readFileSync("docs/charts/stage.svg", "utf8").trimEnd());
  assert.equal(JSON.parse(json.stdout), machineChart("stage"));
  assert.equal(readdirSync(cwd), []);
});

test("a wrong machine or format is refused with the choices", async () => {
  const refusals = await Promise.all([
    graph("constructor"),
    graph("run", "--format", "png"),
    graph("run", "--format", "dot", "--json"),
  ]);
  assert.equal(
    refusals.map(({ exitCode, stdout, stderr }) => `${exitCode} ${stdout}${stderr}`),
    [
      '1 harness2: unknown machine "constructor"; choose from run, task, stage, selection, grade, compare, learn, call',
      '1 harness2: unknown format "png"; choose from mermaid, dot, svg, json',
      "1 harness2: --json: does not go with --format dot; give one of them",
    ],
  );
});

test.run();
