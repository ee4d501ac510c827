import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { packagePath } from "../../services/base/package-path.ts";
import { COMMANDS } from "../../services/cli/command-list.ts";
import { buildProgram } from "../../services/cli/program.ts";
import { MACHINE_NAMES } from "../../services/outputs/charts/machines.ts";
import { project } from "../launch/settings/project.ts";
import { assertRefused, callsIn, harness2, scriptedProject, start } from "./command-line.ts";

const CASES = [
  ["k=0", ["--k", "0"], {}, /--k: .*1 to 32/],
  ["a mistyped mode", ["run", "--mode", "paralel"], {}, /--mode: .*use parallel or sequential/],
  ["an unknown key", [], { "harness2.yaml": "k: 1\nmdoe: parallel\n" }, /harness2\.yaml.*2.*"mode"/],
  ["broken YAML", [], { "harness2.yaml": "k: [1\nmode: parallel\n" }, /harness2\.yaml.*\d/],
  ["no tasks", ["--tasks", "none"], { "none/notes.txt": "" }, /none: .*task\.md/],
  ["an empty task.md", [], { "tasks/tax/b/task.md": " \r\n" }, /tax\/b\/task\.md: .*empty/],
  ["an invalid base harness", ["--harness", "base"], { "base/skills/x/SKILL.md": "Bare" }, /base.*SKILL\.md/],
  ["a missing key", [], { "harness2.yaml": "model: anthropic/some-model\n" }, /ANTHROPIC_API_KEY/],
  ["an incomplete split file", ["--split-file", "s.json"], { "s.json": '{"train":["tax/a"]}' }, /s\.json.*test/],
  [
    "domains that differ only by case",
    [],
    { "tasks/Tax/b/task.md": "Add." },
    /tax\/a.*Tax\/b, but for letter case; rename one/,
  ],
  ["a mistyped command", ["stauts"], {}, /unknown command "stauts"; did you mean "status"/],
  ["a mistyped command in a group", ["--json", "library", "shwo", "a"], {}, /did you mean "show"/],
  ["a mistyped flag", ["run", "--max-task", "1"], {}, /'--max-task'; did you mean --max-tasks/],
  ["a flag with no value", ["run", "--tasks", "--extend"], {}, /--tasks.*value/],
  ["a list with a space", ["--only-tasks", "a,", "b"], {}, /"b" belongs to no flag/],
  ["a missing operand", ["delete"], {}, /missing required argument 'run'/],
  ["a flag with an escape", ["--\x1b[2J\nx"], {}, /\\x1b\[2J\\x0ax/],
];

for (const [name, args, files, pattern] of CASES) {
  test(`${name} gives one line, exit 1 and no call`, async () => {
    const directory = scriptedProject(files);
    assertRefused(await harness2(directory, ...args), pattern);
    assert.equal(callsIn(directory), []);
    assert.not.ok(existsSync(join(directory, "runs")));
  });
}

test("--help names every command, and loads no package but commander", async () => {
  const hook = `export async function resolve(name, context, next) {
    if (/^(?!node:|file:|\\.|commander$)/.test(name)) throw new Error("loaded " + name);
    return next(name, context);
  }`;
  // The pack of the commands loads with `require`, which passes that hook by.
  const register = `import Module from "node:module";
  Module.register("./hook.mjs", import.meta.url);
  const { require } = Module.prototype;
  Module.prototype.require = function (name) {
    if (this.filename.endsWith("packed.cjs")) throw new Error("loaded " + name);
    return require.call(this, name);
  };`;
  const directory = project({ "hook.mjs": hook, "register.mjs": register });
  const env = { NODE_OPTIONS: "--import ./register.mjs" };
  const { code, stdout, stderr } = await start(directory, ["--help"], { env }).ended;
  assert.equal([code, stderr], [0, ""]);
  for (const [usage] of COMMANDS) assert.match(stdout, `\n  ${usage.split(" ")[0]} `);
  assert.match((await start(directory, ["runs"], { env }).ended).stderr, "loaded ");
});

test("--help leads with the four main commands, and lists the options after all commands", () => {
  const help = buildProgram().helpInformation();
  assert.equal(help.match(/(?<=^ {2})\S+/gm).slice(0, 4), ["init", "eval", "learn", "run"]);
  assert.ok(help.indexOf("\nOptions:") > help.indexOf("\n  help "));
});

test("the help of graph names every machine", () => {
  const [, summary] = COMMANDS.find(([usage]) => usage.startsWith("graph "));
  assert.equal(
    summary
      .split(": ")[1]
      .split(/, | or /)
      .sort(),
    MACHINE_NAMES.toSorted(),
  );
});

test("every listed command has its file", () => {
  for (const [usage] of COMMANDS.filter(([usage]) => usage !== "library")) {
    const file = usage.replace(/ [<[].*/, "").replace(" ", "-");
    assert.ok(existsSync(packagePath("services", "cli", "commands", `${file}.ts`)), usage);
  }
});

test.run();
