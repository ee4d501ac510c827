// What the manual says, held against the code without running anything.
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { COMMANDS } from "../../services/cli/command-list.ts";
import { GLOBAL_FLAGS } from "../../services/cli/flags.ts";
import { buildProgram } from "../../services/cli/program.ts";
import { parseRunOptions, RUN_FIELDS } from "../../services/launch/settings/run-options.ts";
import { readSettingsFile } from "../../services/launch/settings/settings-file.ts";
import { scratch } from "../support/scratch.ts";
import { blocksOf, PAGES, proseOf, shellLinesOf, textOf } from "./pages.ts";

/** Between the worker and an agent CLI. No user sets or reads it. */
const INTERNAL_VARIABLES = [];
const COMPOSE_CLI = "docker compose run --rm cli ";
const MANUAL = PAGES.map(textOf).join("\n");

const filesUnder = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

/** The real parser's objection, if any, with no command's action. A mention in running text may lack its values. */
function objectionTo(args: string[], { isMention = false } = {}) {
  const program = buildProgram();
  const disarm = (command) => {
    command.configureOutput({ writeOut() {}, outputError() {} });
    if (command.commands.length > 0) return command.commands.forEach(disarm);
    command.action(() => {
      if (command.registeredArguments.length === 0 && command.args.length > 0) throw new Error("a stray word");
      if (!isMention && ["run", "plan", "check", "judge"].includes(command.name())) parseRunOptions(command.opts());
    });
  };
  disarm(program);
  try {
    program.parse(args, { from: "user" });
  } catch (error) {
    const isHarmless = error.exitCode === 0 || (isMention && /missingArgument/i.test(error.code));
    return isHarmless ? undefined : error.message;
  }
}

/** As GitHub makes them. */
function anchorsOf(page: string): string[] {
  const headings = proseOf(page).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

test("the parser used here refuses what the program refuses", () => {
  for (const line of ["rnu", "run --kk 2", "run --k none", "status --k 1", "export", "library lsit"]) {
    assert.ok(objectionTo(line.split(" ")), line);
  }
});

for (const page of PAGES) {
  test(`${page}: every command parses, and every script and test that it names exists`, () => {
    const { scripts } = JSON.parse(textOf("package.json"));
    const mentions = [...proseOf(page).matchAll(/`((?:harness2|npm|node) [^`]+)`/g)].map(([, line]) => ({
      words: line.replace(/[[\]]/g, "").split(/\s+/),
      isMention: !line.includes("help COMMAND") || undefined,
    }));
    const faults = [...shellLinesOf(page), ...mentions.filter(({ isMention }) => isMention)].flatMap(
      ({ words, isMention }) => {
        const line = words
          .join(" ")
          .replace(COMPOSE_CLI, "harness2 ")
          .replace(/^(\w+=\S+ )+/, "");
        const [program, ...args] = line.split(" ");
        const script = /^npm run (\S+)/.exec(line)?.[1];
        const filters = /^npm test -- (?!--all$)(.+)/.exec(line)?.[1].split(" ") ?? [];
        const file = /^node --import tsx (\S+)/.exec(line)?.[1];
        const problems = [
          program === "harness2" && objectionTo(args, { isMention }),
          script && !scripts[script] && "no such script",
          filters.some((filter) => !filesUnder("tests").some((name) => name.includes(filter))) && "no such test",
          file && !existsSync(file) && "no such file",
        ];
        return problems.filter(Boolean).map((problem) => `${line}: ${problem}`);
      },
    );
    assert.equal(faults, []);
  });

  test(`${page}: every link leads to a file and a heading, and all settings are valid`, async () => {
    const targets = [...proseOf(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, target]) => target);
    const broken = targets.filter((target) => {
      const [path, anchor] = target.split("#");
      const file = path ? join(dirname(page), path) : page;
      return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
    });
    assert.equal(broken, []);
    for (const block of blocksOf(page, "yaml").filter((text) => !text.startsWith("criteria:"))) {
      const file = join(scratch(), "harness2.yaml");
      writeFileSync(file, block);
      await readSettingsFile(file);
    }
  });
}

test("every page, command, flag, key and variable is in the manual", () => {
  const absent = (names, text, pattern) => names.filter((name) => !new RegExp(pattern(name)).test(text));
  assert.equal(
    absent(PAGES.slice(1), textOf("README.md"), (page) => `\\| \\[.*\\]\\(${page}\\) \\|`),
    [],
  );
  const commands = COMMANDS.map(([usage]) => usage.replace(/ [<[].*/, ""));
  assert.equal(
    absent(commands, textOf("docs/cli.md"), (name) => `\`${name}[ \`]`),
    [],
  );
  const usages = [GLOBAL_FLAGS, ...COMMANDS.map(([, , flags = {}]) => flags)].flatMap(Object.keys);
  assert.equal(
    absent(usages.join(" ").match(/--[\w-]+/g), MANUAL, (flag) => `${flag}(?![\\w-])`),
    [],
  );
  assert.equal(
    absent(Object.keys(RUN_FIELDS), textOf("docs/settings.md"), (key) => `\`${key}\``),
    [],
  );
  const source = filesUnder("services")
    .filter((file) => file.endsWith(".ts"))
    .map(textOf)
    .join("\n");
  const variables = [...new Set(source.match(/HARNESS2_[A-Z_]+/g))];
  assert.equal(
    absent(variables, MANUAL, (name) => `${name}\\b`),
    INTERNAL_VARIABLES,
  );
});

test.run();
