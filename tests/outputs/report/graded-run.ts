// A run whose every score the test decides beforehand. The agents are scripted, so it shows wiring and never a gain.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { newServedProject, SCRIPTED } from "../../support/project.ts";
import { usual } from "../../support/scripted-agent.ts";

/** Powers of two, so that a call counted under the wrong arm shows in its cost. */
export const PRICES = { solver: 0.25, proposer: 0.5, composer: 1, selector: 2, reflector: 4, judge: 0.125 };
const FINDINGS = { a: "alpha", b: "bravo", c: "charlie" };
export const WORDS = Object.values(FINDINGS);

export const memoText = (found) => `Findings: ${[...found].map((letter) => FINDINGS[letter]).join(", ") || "none"}.`;
const findingsIn = (text) => WORDS.filter((word) => text.includes(word));
const read = (...path) => readFileSync(join(...path), "utf8");

/** The selector takes the memo with the most findings, and the judge looks for the one that its criterion names. */
function answer(call, deliver) {
  const context = join(call.workspace, "context");
  if (call.role === "solver") {
    const [name, content] = deliver(call) ?? [];
    if (name) writeFileSync(join(call.workspace, "output", name), content);
    return { reply: "done\n" };
  }
  if (call.role === "selector") {
    const worth = (page) => findingsIn(read(context, "candidates", page)).length;
    const pages = readdirSync(join(context, "candidates")).filter((name) => name.endsWith(".md"));
    const [best] = pages.sort((one, other) => worth(other) - worth(one));
    return { reply: `<why>most findings</why><choice>${best.replace(".md", "")}</choice>` };
  }
  if (call.role !== "judge") return usual(call);
  const [wanted] = findingsIn(read(context, "criterion.md"));
  const verdict = read(context, "output.md").includes(wanted) ? "pass" : "fail";
  return { reply: `<reason>looked for it</reason><verdict>${verdict}</verdict>` };
}

/** `deliver` gives a rollout's `[file name, content]`, or nothing. `mishap` may answer any call in its own way. */
export async function gradedProject({ deliver, mishap = (_call) => undefined, settings = {}, ...options }) {
  const agents = { solver: SCRIPTED, judge: SCRIPTED };
  const project = await newServedProject({ tasks: [], settings: { agents, ...settings }, ...options });
  project.agent.script = (call) => ({ usd: PRICES[call.role], ...(mishap(call) ?? answer(call, deliver)) });
  return Object.assign(project, {
    async command(args) {
      const { exitCode, stdout, stderr } = await project.cli(args);
      assert.is(exitCode, 0, `${args.join(" ")}:\n${stdout}\n${stderr}`);
      return stdout;
    },
    judge: (run = undefined) => project.using((client) => client.judge(), { run }),
    report: (runs = [], run = undefined) => project.using((client) => client.report(runs), { run }),
    read: (path) => read(project.path(path)),
  });
}
