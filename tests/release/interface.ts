// The promised interface as text: the exported API, the commands with their flags, and each command's JSON.
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import ts from "typescript";
import { EXIT } from "../../services/cli/exit-codes.ts";
import { buildProgram } from "../../services/cli/program.ts";
import { typeWriter } from "./type-text.ts";

export const SNAPSHOTS = "tests/release/interface";
const ENTRY = resolve("services/client/index.ts");
const COMMAND_FOLDER = resolve("services/cli/commands");
/** The functions of terminal.ts that write JSON, and which of their arguments it is. */
const JSON_WRITERS = new Map([
  ["show", 1],
  ["printJson", 0],
  ["jsonText", 0],
]);

function commandLines(command: Command, path: string): string[] {
  const operands = command.registeredArguments.map((operand) => {
    const name = `${operand.name()}${operand.variadic ? "..." : ""}`;
    return operand.required ? `<${name}>` : `[${name}]`;
  });
  return [
    [path, ...operands].join(" "),
    ...command.options.map(({ flags }) => `  ${flags.replace(/<.*>/, "<value>")}`).sort(),
    ...command.commands
      .toSorted((a, b) => (a.name() < b.name() ? -1 : 1))
      .flatMap((member) => commandLines(member, `${path} ${member.name()}`)),
  ];
}

function printedIn(node: ts.Node, found: ts.Expression[] = []): ts.Expression[] {
  const place = ts.isCallExpression(node) ? JSON_WRITERS.get(node.expression.getText()) : undefined;
  if (place !== undefined) found.push((node as ts.CallExpression).arguments[place]);
  node.forEachChild((child) => void printedIn(child, found));
  return found;
}

/** By the name of its snapshot. */
export function currentInterface(): Record<string, string> {
  const commands = readdirSync(COMMAND_FOLDER).sort();
  const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
  const program = ts.createProgram([ENTRY, ...commands.map((file) => resolve(COMMAND_FOLDER, file))], options);
  const checker = program.getTypeChecker();

  const exported = checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(ENTRY)))
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((alias) => {
      const { flags } = checker.getAliasedSymbol(alias);
      const isValue = flags & ts.SymbolFlags.Value && !ts.isTypeOnlyExportDeclaration(alias.declarations[0]);
      return {
        name: alias.name,
        type: flags & ts.SymbolFlags.Type ? checker.getDeclaredTypeOfSymbol(alias) : undefined,
        value: isValue ? checker.getTypeOfSymbol(alias) : undefined,
      };
    });
  const names = new Map(exported.flatMap(({ name, type }) => (type ? [[type, name] as const] : [])));
  const { write, spell } = typeWriter(checker, names);

  const api = exported.flatMap(({ name, type, value }) => [
    ...(type ? [`type ${name} = ${spell(type)}`] : []),
    ...(value ? [`const ${name}: ${value.getConstructSignatures().length > 0 ? "class" : write(value)}`] : []),
  ]);
  const json = commands.map((file) => {
    const printed = printedIn(program.getSourceFile(resolve(COMMAND_FOLDER, file)));
    const shapes = new Set(printed.map((value) => write(checker.getTypeAtLocation(value))));
    return `${file.replace(/\.ts$/, "").replace("-", " ")}: ${[...shapes].join(" | ") || "nothing"}`;
  });
  const exits = Object.values(EXIT).sort((a, b) => a - b);
  return {
    "api.txt": `${api.join("\n\n")}\n`,
    "commands.txt": `${commandLines(buildProgram(), "harness2").join("\n")}\n\nexit codes: ${[...new Set(exits)].join(" ")}\n`,
    "json.txt": `${json.join("\n\n")}\n`,
  };
}
