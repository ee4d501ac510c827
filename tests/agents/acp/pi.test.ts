// The real pi, behind pi-acp, against a scripted model. pi needs Node 22, which is on PATH as `node22`.
import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import * as assert from "uvu/assert";
import { inOrder } from "../../support/model-server.ts";
import { findProgram, needs } from "../../support/programs.ts";
import { callCli, KEY } from "../cli/clis.ts";
import { PORTABLE, within } from "../cli/surroundings.ts";

const test = needs("bwrap", "pi-acp", "pi", "node22");
const write = (path) => ({ tool: "write", args: { path, content: "3" } });
const shell = (command) => ({ tool: "bash", args: { command } });

function callPi(settings, steps, rest) {
  const PATH = `${dirname(realpathSync(findProgram("node22")))}:${process.env.PATH}`;
  const environment = { PATH, MODEL_KEY: KEY };
  return callCli("acp", inOrder(...steps), { settings: { command: ["pi-acp"], ...settings }, environment, ...rest });
}

test("a solver gets the harness, and its trajectory has thoughts, tools and results", async () => {
  const { ending, reply, steps, spend, requests, read, left } = await callPi(
    { model: "anthropic/claude-sonnet-4-5", effort: "low" },
    [
      { tool: "read", args: { path: "harness/skills/totals/SKILL.md" } },
      shell("env; exit 3"),
      write("output/a"),
      { text: "Saved." },
    ],
    { files: { ...within("harness", PORTABLE), "AGENTS.md": "PLANTED_MARK" } },
  );
  assert.equal([ending, reply, read("output/a"), left], [{ kind: "finished" }, "Saved.", "3", []]);
  assert.equal([spend.usd.toFixed(5), spend.unknown], ["0.00296", false]);
  assert.match(requests[0].system, /TOP_MARK.*SKILL_CUE/s);
  assert.not.ok(requests.some(({ raw }) => raw.includes(KEY) || raw.includes("PLANTED_MARK")));
  const [skill, command] = steps.filter(({ type }) => type === "tool");
  assert.equal([steps[0].thought, skill.name, command.name, command.failed], [true, "read", "execute", true]);
  assert.match(skill.output + command.output, /SKILL_BODY.*HARNESS2_ROLE=solver/s);
});

test("an editor changes only the harness, and a refused request is no finished turn", async () => {
  const { ending, steps } = await callPi(
    { model: "openai-compatible/scripted" },
    [write("context/a"), shell("touch a"), write("context/harness/a"), shell("rm context/harness/a"), { status: 400 }],
    { role: "proposer" },
  );
  assert.equal(
    steps.map(({ failed }) => failed),
    [true, true, false, false],
  );
  assert.match(ending.message, "HTTP 400");
});

test.run();
