// Follows prompts/distil.md by counting. It is given only its brief, and never looks at what a rule says.
import { z } from "zod";
import type { Outcome } from "../../events/outcome.ts";
import { LibraryEntry } from "../../events/refine/library.ts";
import type { DistilBrief } from "../../events/roles/distil-brief.ts";
import { type Blobs, getValue, putValue } from "../../services/base/blobs/blobs.ts";
import { practisedOf } from "../../services/roles/distiller/evidence.ts";
import type { Random } from "../simulation/world.ts";
import { harnessOf, rulesIn } from "./rules.ts";

const WORTH = { helped: 1, hurt: -1.5, confounded: 0, "no observed effect": 0 };
const OVERLOOKS = 0.2;
const SEVERAL = 2;
/** How often it takes a rule with less support than that. */
const GAMBLES = 0.25;
const MAX_EDITS = 3;

/** Rules with their support. */
const Notes = z.array(z.tuple([z.string(), z.number()]));
type Notes = z.infer<typeof Notes>;

async function evidenceIn(blobs: Blobs, brief: DistilBrief): Promise<Notes> {
  const { drafts } = brief;
  if (drafts.length > 0) return (await Promise.all(drafts.map(({ notes }) => getValue(blobs, Notes, notes)))).flat();
  const entries = (await practisedOf(blobs, brief)).flatMap(({ entry }) => entry ?? []);
  const lessons = await Promise.all(entries.map((entry) => getValue(blobs, LibraryEntry, entry)));
  return lessons.flatMap(({ edits }) => JSON.parse(edits)).map(([rule, verdict]) => [rule, WORTH[verdict]]);
}

export async function distil(blobs: Blobs, random: Random, brief: DistilBrief): Promise<Outcome> {
  const support = new Map<string, number>();
  for (const [rule, worth] of await evidenceIn(blobs, brief))
    if (random.fraction() >= OVERLOOKS) support.set(rule, (support.get(rule) ?? 0) + worth);
  const kept = [...support]
    .filter(([, worth]) => worth >= SEVERAL || (worth > 0 && random.fraction() < GAMBLES))
    .sort(([, a], [, b]) => b - a)
    .slice(0, MAX_EDITS);
  const harness = await harnessOf(blobs, [...(await rulesIn(blobs, brief.harness)), ...kept.map(([rule]) => rule)]);
  return { kind: "edit", harness, problems: [], notes: await putValue(blobs, kept) };
}
