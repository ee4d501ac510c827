import { readFileSync } from "node:fs";
import { Command, Help, InvalidArgumentError, Option } from "commander";
import { packagePath } from "../base/package-path.ts";
import { UserError } from "../base/user-error.ts";
import { COMMAND_SECTIONS, COMMANDS, DEFAULT_COMMANDS } from "./command-list.ts";
import { EXIT_CODES } from "./exit-codes.ts";
import { type Flags, GLOBAL_FLAGS } from "./flags.ts";
import type { Invocation } from "./invocation.ts";
import { applyLogLevel } from "./logging.ts";
import { importPacked } from "./packed.ts";
import { complain } from "./terminal.ts";

const EXIT_HELP = ["\nExit codes:", ...EXIT_CODES.map(({ code, meaning }) => `  ${`${code}`.padEnd(5)}${meaning}`)];

export function buildProgram(): Command {
  const { name, description, version } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  const program = new Command(name)
    .description(description)
    .version(version)
    .exitOverride()
    .configureHelp({ showGlobalOptions: true, subcommandTerm: termWithoutFlags, formatHelp: commandsFirst })
    .configureOutput({ outputError: (text) => complain(usageProblem(text)) })
    .addHelpText("after", EXIT_HELP.join("\n"));
  addFlags(program, GLOBAL_FLAGS);

  const groups = new Map([["", program]]);
  const entries = Object.entries(COMMAND_SECTIONS).flatMap(([heading, listed]) =>
    listed.map((entry) => ({ heading, entry })),
  );
  for (const { heading, entry } of entries) {
    const [usage, summary, flags = {}] = entry;
    const words = usage.split(" ").filter((word) => /^\w/.test(word));
    const path = words.join(" ");
    const groupPath = words.slice(0, -1).join(" ");
    const isDefault = DEFAULT_COMMANDS.includes(path);
    const group = groups.get(groupPath) ?? program;
    const command = group.command(usage.slice(groupPath.length).trim(), { isDefault }).description(summary);
    if (group === program) command.helpGroup(`${heading}:`);
    addFlags(command, flags);
    if (COMMANDS.some(([other]) => other.startsWith(`${usage} `))) groups.set(path, command);
    // A mistyped command reaches the default one as an operand.
    else command.allowExcessArguments(isDefault).action(() => perform(words.join("-"), command, program));
  }
  return program.commandsGroup("Tools:").helpCommand("help [command]", "list a command's flags");
}

/** Commander puts options before commands, where they would push the first commands off the screen. */
function commandsFirst(command: Command, help: Help): string {
  const blocks = Help.prototype.formatHelp.call(help, command, help).trimEnd().split("\n\n");
  const isOptions = (block: string) => /^(Global )?Options:/.test(block);
  return `${[...blocks.filter((block) => !isOptions(block)), ...blocks.filter(isOptions)].join("\n\n")}\n`;
}

function termWithoutFlags(command: Command): string {
  return `${command.name()} ${command.usage().replace("[options]", "").trim()}`.trim();
}

function addFlags(command: Command, flags: Flags): void {
  for (const [usage, summary] of Object.entries(flags)) {
    const option = new Option(usage, summary);
    if (option.required) option.argParser(usage.endsWith("<list>") ? joinedValues : singleValue);
    command.addOption(option);
  }
}

function singleValue(value: string): string {
  if (value.trim() === "" || value.startsWith("--")) throw new InvalidArgumentError("Put its value after it");
  return value;
}

/** A list flag that is given twice means both lists. */
function joinedValues(value: string, earlier: string | undefined): string {
  return earlier === undefined ? singleValue(value) : `${earlier},${singleValue(value)}`;
}

function usageProblem(text: string): string {
  const problem = text.replace(/^error: |\.?\s*$/g, "");
  const suggested = problem.replace(/\n\(Did you mean (.*)\)$/, "; did you mean $1");
  return suggested === problem ? `${problem}; see "harness2 help COMMAND"` : suggested;
}

/** Commander makes a lone `--no-x` true by default, which would win over the settings file. */
function typedFlags(command: Command): object {
  return Object.fromEntries(
    Object.entries(command.opts()).filter(([key]) => command.getOptionValueSource(key) === "cli"),
  );
}

async function perform(file: string, command: Command, program: Command): Promise<void> {
  await applyLogLevel(program.opts());
  const takesAll = command.registeredArguments.at(-1)?.variadic;
  const stray = takesAll ? undefined : command.args[command.registeredArguments.length];
  if (stray !== undefined) throw new UserError(await strayWordProblem(stray, command));
  const { main } = await importPacked<{ main(invocation: Invocation): Promise<unknown> }>(`./commands/${file}.js`);
  const code = await main({ operands: command.args, flags: typedFlags(command), global: program.opts() });
  if (typeof code === "number") process.exitCode = code;
}

async function strayWordProblem(word: string, command: Command): Promise<string> {
  const { unknown } = await import("../base/refusal.ts");
  const names = command.parent?.commands.map((sibling) => sibling.name()) ?? [];
  if (names.includes(word)) return `"${word}" is out of place; name one command, before its flags`;
  if (command.parent?.args[0] === word) return unknown("command", word, names);
  return `"${word}" belongs to no flag; put its flag before it, or write a list as a,b with no space`;
}
