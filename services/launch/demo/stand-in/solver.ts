import type { Briefing, Turns } from "./conversation.ts";
import { PRACTICES } from "./practices.ts";
import { reportOf } from "./report.ts";
import { NOT_UNDERSTOOD, requestIn } from "./request.ts";
import type { InputFile } from "./rows.ts";
import { call, list, listed, read, write } from "./tools.ts";

/** A hasty worker who takes the first file at face value, but does whatever the harness says. */
export function* solve({ system, prompt }: Briefing): Turns<string> {
  const request = requestIn(prompt);
  if (!request) return NOT_UNDERSTOOD;

  const skills = [...system.matchAll(/Use the `([\w-]+)` skill/g)].flatMap(([, name]) => name ?? []);
  const [listing = "", ...bodies] = yield [list("input"), ...skills.map((name) => call("skill", { name }))];
  const instructions = [system, ...bodies].join("\n");

  const command = /Run `(sh harness\/.+?)` and work from all it prints/.exec(instructions)?.[1];
  const files = yield* command ? filesPrintedBy(command) : firstFile(listing);
  const practices = PRACTICES.filter(({ instruction }) => instructions.includes(instruction));
  yield [write(`output/${request.file}`, reportOf(request, files, practices))];
  return `Wrote output/${request.file} from ${files.map(({ name }) => name).join(" and ")}.`;
}

function* firstFile(listing: string): Turns<InputFile[]> {
  const [name = ""] = listed(listing, "input");
  const [text = ""] = yield [read(`input/${name}`)];
  return [{ name, text }];
}

function* filesPrintedBy(command: string): Turns<InputFile[]> {
  const [printed = ""] = yield [call("bash", { command })];
  return printed
    .split(/^==> /m)
    .slice(1)
    .map((section) => {
      const [name = "", text = ""] = section.split(" <==");
      return { name, text };
    });
}
