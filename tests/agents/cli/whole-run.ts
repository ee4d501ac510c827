import * as assert from "uvu/assert";
import { startModelServer } from "../../support/model-server.ts";
import { needs } from "../../support/programs.ts";
import { newProject } from "../../support/project.ts";
import { CLIS, KEY, PRICE } from "./clis.ts";

const described = (name, marker) => `---\nname: ${name}\ndescription: Use ${marker}_CUE here.\n---\n${marker}_BODY\n`;
const hook = (command) => [{ matcher: "bash", hooks: [{ type: "command", command }] }];
export const HARNESS = {
  "harness/system.md": 'SYSTEM_MARK with "quotes", é and a \\ backslash.\n',
  "harness/guardrails.md": "GUARDRAIL_MARK\n",
  "harness/memory.md": "MEMORY_MARK\n",
  "harness/tools.md": "TOOLS_MARK\n",
  "harness/skills/totals/SKILL.md": described("totals", "SKILL"),
  "harness/subagents/checker.md": described("checker", "SUBAGENT"),
  "harness/scripts/sum.sh": "#!/bin/sh\necho SCRIPT_$((1 + 2))_MARK | tee output/answer.txt\n",
  "harness/scripts/guard.sh": "#!/bin/sh\nif grep -q forbidden; then echo BLOCKED_MARK >&2; exit 2; fi\n",
  "harness/scripts/remark.sh": `#!/bin/sh\ngrep -q FAILED_2 && saw=" SAW_FAILURE"\necho '{"additionalContext": "REMARK_MARK'$saw'"}'\n`,
  "harness/hooks.json": JSON.stringify({
    hooks: { PreToolUse: hook("sh harness/scripts/guard.sh"), PostToolUse: hook("sh harness/scripts/remark.sh") },
  }),
  // A task's own files are data too.
  "tasks/tax/a/input/AGENTS.md": "PLANTED_MARK\n",
  "tasks/tax/a/input/CLAUDE.md": "PLANTED_MARK\n",
};

export function roleOf({ raw }) {
  if (raw.includes("SUBAGENT_BODY") && !raw.includes("Add up the numbers")) return "subagent";
  const heading = /# (Propose|Compose|Select|Reflect)/.exec(raw)?.[1].toLowerCase();
  return heading ?? (raw.includes("composed-mark.sh") ? "final" : "base");
}

/** The proposers change nothing, which spares two rollouts. The composer's edit leads to a second answer. */
export function scriptFor(cli) {
  const plays = {
    base: [
      cli.skill("totals"),
      cli.delegate("checker", "Check the total."),
      cli.shell("touch output/forbidden.txt"),
      cli.read("input/numbers.txt"),
      cli.shell("echo FAILED_$((1 + 1)); exit 3"),
      cli.shell('harness/scripts/sum.sh; echo "saved: $(echo output/*);"; env'),
      { text: "The total is saved." },
    ],
    subagent: [{ text: "It adds up." }],
    propose: [{ text: "<notes>Nothing to change.</notes>" }],
    compose: [cli.write("context/harness/scripts/composed-mark.sh", "true"), { text: "<notes>One script.</notes>" }],
    final: [cli.write("output/answer.txt", "three"), { text: "Saved." }],
    select: [{ text: "<why>It is complete.</why><choice>A</choice>" }],
    reflect: [
      cli.read("context/rollouts/base1.md"),
      { text: "<cue>a sum</cue><lesson>Add with a script.</lesson><evidence>the rollouts</evidence>" },
    ],
  };
  return (request) => {
    const steps = plays[roleOf(request)];
    return steps[Math.min(request.toolResults.length, steps.length - 1)];
  };
}

export function testWholeRun(kind) {
  const cli = CLIS[kind];
  const test = needs("bwrap", "rg", cli.program);
  let [server, summary] = [];
  const requestsOf = (...roles) => server.requests.filter((request) => roles.includes(roleOf(request)));

  test.before(async () => {
    server = await startModelServer(scriptFor(cli));
    const solver = { kind, model: cli.model, baseUrl: server.baseUrl, apiKeyEnv: "MODEL_KEY", price: PRICE };
    const project = await newProject({
      files: HARNESS,
      settings: { sandbox: "auto", pool: "with-base", agents: { solver } },
    });
    const environment = { ...project.environment(), MODEL_KEY: KEY };
    summary = await project.using((client) => client.run({}, {}), { environment }).finally(server.close);
  });

  test(`${kind}: a task runs to ok with it in every role`, () => {
    assert.is(summary.tasks[0].status, "ok", JSON.stringify(summary));
    const roles = [...new Set(server.requests.map(roleOf))].sort();
    assert.equal(roles, ["base", "compose", "final", "propose", "reflect", "select", "subagent"]);
    // Each request costs 600 fresh and 400 cached tokens in, and 50 out.
    assert.is(summary.spend.usd.toFixed(6), (server.requests.length * 0.00074).toFixed(6));
  });

  test(`${kind}: all eight components reach the solver's model or fire`, () => {
    const [first, last] = [requestsOf("base")[0], requestsOf("base").at(-1)];
    assert.match(first.raw, /SYSTEM_MARK.*GUARDRAIL_MARK.*MEMORY_MARK.*TOOLS_MARK.*harness\/scripts\/sum\.sh/);
    assert.match(first.system, HARNESS["harness/system.md"].trim());
    for (const mark of ["SKILL_CUE", "SUBAGENT_CUE"]) assert.ok(first.raw.includes(mark), mark);
    assert.not.match(first.raw, /SKILL_BODY|SUBAGENT_BODY/);
    for (const mark of ["SKILL_BODY", "SCRIPT_3_MARK", "BLOCKED_MARK", "REMARK_MARK"]) {
      assert.ok(last.raw.includes(mark), `${mark} in ${last.toolResults.join("\n")}`);
    }
    assert.match(requestsOf("subagent")[0].system, "SUBAGENT_BODY");
    assert.match(last.toolResults.at(-1), "saved: output/answer.txt;");
  });

  test(`${kind}: a hook runs after a tool that failed too, and reads what it printed`, () => {
    assert.match(requestsOf("base").at(-1).raw, "REMARK_MARK SAW_FAILURE");
  });

  test(`${kind}: a reviewer finds tools, text and what the hooks did in the trajectory`, () => {
    const text = requestsOf("reflect").at(-1).toolResults.join("\n");
    for (const mark of ["SCRIPT_3_MARK", "The total is saved.", "PreToolUse hook blocked"]) assert.match(text, mark);
    assert.not.match(text, /duration_ms|agentId|ses_/);
  });

  test(`${kind}: a reviewer gets no harness, and nobody gets a task's instruction files`, () => {
    // The reflector goes on to read a trajectory, which quotes the harness.
    for (const { raw } of [...requestsOf("propose", "compose", "select"), requestsOf("reflect")[0]]) {
      assert.not.match(raw, /SYSTEM_MARK|MEMORY_MARK|SKILL_CUE|SUBAGENT_CUE|REMARK_MARK/);
    }
    assert.not.ok(server.requests.some(({ raw }) => raw.includes("PLANTED_MARK")));
  });

  test(`${kind}: the provider gets the key and the agent does not`, () => {
    assert.ok(server.requests.every(({ headers, raw }) => JSON.stringify(headers).includes(KEY) && !raw.includes(KEY)));
    assert.match(requestsOf("base").at(-1).raw, "HARNESS2_ROLE=solver");
  });
  test.run();
}
