import { refusal } from "../../base/refusal.ts";
import { UserError } from "../../base/user-error.ts";
import { dotOf } from "../../outputs/charts/dot.ts";
import { MACHINE_NAMES, type MachineName, machineChart } from "../../outputs/charts/machines.ts";
import { mermaidOf } from "../../outputs/charts/mermaid.ts";
import type { Invocation } from "../invocation.ts";
import { jsonText, print } from "../terminal.ts";

const FORMATS = ["mermaid", "dot", "svg", "json"] as const;

const WRITERS: Record<(typeof FORMATS)[number], (name: MachineName) => string | Promise<string>> = {
  mermaid: (name) => mermaidOf(machineChart(name)),
  dot: (name) => dotOf(machineChart(name)),
  // The layout engine is slow to load, and only this format needs it.
  svg: async (name) => (await import("../../outputs/charts/svg.ts")).standaloneSvg(name),
  json: (name) => jsonText(machineChart(name), 2),
};

function oneOf<Word extends string>(what: string, word: string, known: readonly Word[]): Word {
  const found = known.find((name) => name === word.toLowerCase());
  if (!found) throw new UserError(`unknown ${what} "${word}"; choose from ${known.join(", ")}`);
  return found;
}

export async function main({ global, flags, operands: [machine = ""] }: Invocation<{ format?: string }>) {
  const name = oneOf("machine", machine, MACHINE_NAMES);
  const format = oneOf("format", flags.format ?? (global.json ? "json" : "mermaid"), FORMATS);
  if (global.json && format !== "json")
    throw refusal("--json", `does not go with --format ${format}; give one of them`);
  print((await WRITERS[format](name)).trimEnd().split("\n"));
}
