// The real Gemini CLI against a scripted model. This shows wiring, never a gain.
import * as assert from "uvu/assert";
import { inOrder, startModelServer } from "../../support/model-server.ts";
import { needs } from "../../support/programs.ts";
import { newProject } from "../../support/project.ts";
import { KEY, PRICE } from "../cli/clis.ts";
import { described } from "../cli/projects.ts";
import { HARNESS, roleOf, scriptFor } from "../cli/whole-run.ts";

const test = needs("bwrap", "gemini");
const GEMINI = {
  shell: (command) => ({ tool: "run_shell_command", args: { command } }),
  read: (file_path) => ({ tool: "read_file", args: { file_path } }),
  write: (file_path, content) => ({ tool: "write_file", args: { file_path, content } }),
  skill: (name) => ({ tool: "activate_skill", args: { name } }),
  delegate: (agent_name, prompt) => ({ tool: "invoke_agent", args: { agent_name, prompt } }),
};
const SUBAGENTS_END = { tool: "complete_task", args: { result: "It adds up." } };

async function withProject(script, { files, settings, others }, use) {
  const server = await startModelServer(script);
  const solver = {
    kind: "acp",
    command: ["gemini"],
    model: "google/gemini-2.5-pro",
    baseUrl: server.baseUrl,
    price: PRICE,
  };
  const project = await newProject({
    files,
    settings: { sandbox: "auto", agents: { solver, ...others }, ...settings },
  });
  const environment = { ...project.environment(), GEMINI_API_KEY: KEY };
  await project.using((client) => use(client, server.requests), { environment }).finally(server.close);
}

test("a task is run and judged with it in every role", async () => {
  const roles = (request) => (request.raw.includes("JUDGED_MARK") ? "judge" : roleOf(request));
  const own = { judge: { text: "<verdict>pass</verdict>" }, subagent: SUBAGENTS_END };
  const script = (request) => own[roles(request)] ?? scriptFor(GEMINI)(request);
  const files = {
    ...HARNESS,
    "tasks/tax/a/input/GEMINI.md": "PLANTED_MARK\n",
    "tasks/tax/a/grading/rubric.yaml": "criteria:\n  - text: The total is JUDGED_MARK\n",
  };
  await withProject(script, { files, settings: { pool: "with-base", budgetUsd: 5 } }, async (client, requests) => {
    const summary = await client.run({}, {});
    assert.is(summary.tasks[0].status, "ok", JSON.stringify(summary));
    assert.is(summary.spend.usd.toFixed(6), (requests.length * 0.00074).toFixed(6));
    await client.judge({}, {});
    const of = (...wanted) => requests.filter((request) => wanted.includes(roles(request)));
    assert.equal(
      [...new Set(requests.map(roles))].sort(),
      "base compose final judge propose reflect select subagent".split(" "),
    );

    const [first, last] = [of("base")[0], of("base").at(-1)];
    assert.match(first.system, /SYSTEM_MARK.*GUARDRAIL_MARK.*MEMORY_MARK.*TOOLS_MARK.*harness\/scripts\/sum\.sh/s);
    for (const mark of ["SKILL_BODY", "It adds up.", "SCRIPT_3_MARK"]) assert.match(last.toolResults.join(), mark);
    assert.match(of("reflect").at(-1).toolResults.join(), /SCRIPT_3_MARK.*The total is saved/s);
    for (const { raw } of of("propose", "compose", "select", "judge")) assert.not.match(raw, /SYSTEM_MARK|SKILL_CUE/);
    for (const { headers, raw, tools } of requests) {
      assert.equal([headers["x-goog-api-key"], raw.includes(KEY), raw.includes("PLANTED_MARK")], [KEY, false, false]);
      assert.not.ok(tools.includes("google_web_search"));
    }
  });
});

test("it loads a project's harness by itself, and keeps to the model of the settings", async () => {
  const hook = (mark) => [
    { hooks: [{ type: "command", command: `echo '{"hookSpecificOutput":{"additionalContext":"${mark}"}}'` }] },
  ];
  const files = {
    "shop/GEMINI.md": "TOP_MARK\n@./docs/style.md\n",
    "shop/docs/style.md": "IMPORTED_MARK\n",
    "shop/.gemini/skills/totals/SKILL.md": described("totals", "SKILL"),
    "shop/.gemini/agents/checker.md": described("checker", "SUBAGENT", "model: gemini-2.5-flash\n"),
    "shop/.gemini/settings.json": JSON.stringify({
      model: { name: "gemini-2.5-flash" },
      security: { auth: { selectedType: "another-way" } },
      tools: { exclude: ["glob"] },
      hooks: { BeforeAgent: hook("FIRED_MARK"), AfterTool: hook("UNFIRED_MARK") },
    }),
  };
  const steps = inOrder(
    GEMINI.skill("totals"),
    GEMINI.read("input/numbers.txt"),
    GEMINI.delegate("checker", "Check it."),
    GEMINI.write("output/answer.txt", "3"),
    { text: "Saved." },
  );
  const script = (request) => (roleOf(request) === "subagent" ? SUBAGENTS_END : steps(request));
  await withProject(
    script,
    {
      files,
      settings: { harness: "shop" },
      others: { improver: { command: ["echo", "<notes>Nothing to change.</notes>"] } },
    },
    async (client, requests) => {
      const findings = JSON.stringify(await client.check({}));
      assert.match(findings, "gemini-cli 0.72.0, tested with 0.72.0");
      assert.match(findings, 'harness: the hooks AfterTool"');
      assert.is(requests.length, 0);
      const summary = await client.run({}, {});
      assert.ok(requests.length > 0, JSON.stringify(summary));
      const { raw, tools, toolResults } = requests.at(-1);
      for (const mark of ["TOP_MARK", "IMPORTED_MARK", "FIRED_MARK"]) assert.is(raw.split(mark).length, 2, mark);
      assert.match(toolResults.join(), /SKILL_BODY.*1\\n2.*It adds up/s);
      assert.equal(
        [tools.includes("glob"), [...new Set(requests.map(({ model }) => model))]],
        [false, ["gemini-2.5-pro"]],
      );
    },
  );
});

test.run();
