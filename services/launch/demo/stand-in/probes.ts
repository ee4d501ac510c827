import type { Source } from "./audit.ts";
import { type Context, skillsEditedBy, slipsAt, subfolders } from "./context.ts";

/** One skill that a proposal added, and what its probe showed. */
export interface Trial {
  name: string;
  label: string;
  helped: boolean;
  reason: string;
}

/** Compares each proposal's probe with the bases. A skill that several proposals added is judged by its best probe. */
export function trialsIn(context: Context, source: Source): Trial[] {
  const bases = subfolders(context, "deliverables");
  const baseSlips = bases.flatMap((label) => slipsAt(context, `deliverables/${label}`, source));
  const trials = subfolders(context, "pool")
    .filter((label) => /^(inv|dom)\d+$/.test(label))
    .flatMap((label) => {
      const slips = slipsAt(context, `pool/${label}/deliverables`, source);
      return skillsEditedBy(context, label).map((name) => {
        const helped = baseSlips.includes(name) && !slips.includes(name);
        const reason = helped
          ? `the probe of ${label} gets right what the bases got wrong`
          : `the probe of ${label} does no better than the bases`;
        return { name, label, helped, reason };
      });
    })
    .sort((a, b) => Number(b.helped) - Number(a.helped));
  return trials.filter((trial) => trials.find(({ name }) => name === trial.name) === trial);
}
