import { addSkill, readContext, sourceIn, subfolders, under } from "./context.ts";
import type { Turns } from "./conversation.ts";
import { trialsIn } from "./probes.ts";
import { NOT_UNDERSTOOD } from "./request.ts";

const EVIDENCE =
  /^(deliverables|harness\/skills)\/|^pool\/(inv|dom)\d+\/(harness\.diff|harness\/skills\/|deliverables\/)/;

/** Merges every proposed skill whose probe did better than the bases. */
export function* compose(): Turns<string> {
  const context = yield* readContext(EVIDENCE);
  const source = sourceIn(context);
  if (!source) return NOT_UNDERSTOOD;
  const present = subfolders(context, "harness/skills");
  const trials = trialsIn(context, source).filter(({ name }) => !present.includes(name));
  if (trials.length === 0) return "<notes>No proposal adds anything, so the harness stays as it is.</notes>";

  const kept = trials.filter(({ helped }) => helped);
  if (kept.length > 0) {
    yield kept.flatMap(({ name, label }) => addSkill(name, under(context, `pool/${label}/harness/skills/${name}`)));
  }
  const notes = trials.map(({ name, helped, reason }) => `${helped ? "Kept" : "Dropped"} \`${name}\`: ${reason}.`);
  return `<notes>\n${notes.join("\n")}\n</notes>`;
}
