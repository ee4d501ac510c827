import { describeSlips } from "./audit.ts";
import { readContext, slipsAt, sourceIn, subfolders, under } from "./context.ts";
import type { Turns } from "./conversation.ts";
import { trialsIn } from "./probes.ts";

const EVIDENCE = /^(deliverables|decisions|harness\/skills)\/|^pool\/(inv|dom)\d+\/(harness\.diff|deliverables\/)/;

/** Says what effect each edit had, and gives a lesson only if a skill helped that the library did not already hold. */
export function* reflect(): Turns<string> {
  const context = yield* readContext(EVIDENCE);
  const source = sourceIn(context);
  if (!source) return "NO_ENTRY";
  const trials = trialsIn(context, source);
  const effects = trials.map(
    ({ name, helped, reason }) => `skills/${name}: ${helped ? "helped" : "no observed effect"}; ${reason}.`,
  );
  const edits = `<edits>\n${effects.join("\n")}\n</edits>`;

  const notes = [...under(context, "decisions").values()].join("\n");
  const adopted = subfolders(context, "harness/skills");
  const isNew = (name: string) => new RegExp(`(Wrote|Repaired) \`${name}\``).test(notes);
  const learned = trials.filter(({ name, helped }) => helped && adopted.includes(name) && isNew(name));
  if (learned.length === 0) return `${edits}\nNO_ENTRY`;

  const occasions = learned.flatMap(
    ({ name }) => /Use when (.+)\./.exec(context.get(`harness/skills/${name}/SKILL.md`) ?? "")?.[1] ?? [],
  );
  const [base] = subfolders(context, "deliverables");
  const before = describeSlips(slipsAt(context, `deliverables/${base}`, source));
  return [
    edits,
    `<cue>Figures are worked out from raw records, and ${occasions.join(", or ")}.</cue>`,
    `<lesson>Copy in ${learned.map(({ name }) => `skills/${name}`).join(", ")} and check against the new source.</lesson>`,
    `<evidence>Checked against the source, ${base} ${before}. ${effects.join(" ")}</evidence>`,
  ].join("\n");
}
