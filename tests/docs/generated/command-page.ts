import { COMMAND_SECTIONS, COMMANDS, type CommandEntry } from "../../../services/cli/command-list.ts";
import { EXIT_CODES } from "../../../services/cli/exit-codes.ts";
import { type Flags, GLOBAL_FLAGS } from "../../../services/cli/flags.ts";
import { capitalised, code, meaningAndDefault, table } from "./generated.ts";

const nameOf = (usage: string) => usage.replace(/ [<[].*/, "");

/** Help is plain text, in which Markdown would take `<bench>` for a tag. */
const escaped = (text: string) => text.replaceAll("<", "\\<");

function flagTable(flags: Flags): string {
  const rows = Object.entries(flags).map(([usage, help]) => [code(usage), ...meaningAndDefault(escaped(help))]);
  return table(["Flag", "Meaning", "Default"], rows);
}

function commandBlocks([usage, summary, flags]: CommandEntry): string[] {
  const lead = `${code(`harness2 ${usage}`)}: ${escaped(summary)}.`;
  return [`### ${nameOf(usage)}`, lead, ...(flags ? [flagTable(flags)] : [])];
}

export function commandPage(): string[] {
  const index = COMMANDS.map(([usage, summary]) => [
    `[${code(nameOf(usage))}](#${nameOf(usage).replaceAll(" ", "-")})`,
    capitalised(escaped(summary)),
  ]);
  return [
    "# Command reference",
    "[Running](running.md) explains how to use these. [json.txt](../tests/release/interface/json.txt) has the shape of each command's `--json`.",
    table(["Command", "Does"], index),
    "## Flags for every command",
    flagTable(GLOBAL_FLAGS),
    "## Exit codes",
    table(
      ["Code", "Meaning"],
      EXIT_CODES.map(({ code, meaning }) => [`${code}`, capitalised(meaning)]),
    ),
    ...Object.entries(COMMAND_SECTIONS).flatMap(([heading, entries]) => [
      `## ${heading}`,
      ...entries.flatMap(commandBlocks),
    ]),
  ];
}
