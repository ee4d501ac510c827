import { Part } from "../../events/refine/terms.ts";
import { refusal } from "../base/refusal.ts";
import type { Settings } from "./settings/settings.ts";

export const MAX_RUN_NAME_BYTES = 160;
const MAX_STEM_CHARACTERS = 30;
const ONE_FOLDER_NAME = /^(?![-. ])[^\p{C}/\\:*?"<>|]+(?<![. ])$/u;

/** The start of every default name. */
export function stemOf(sourceName: string): string {
  const words = sourceName.normalize().match(/[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*/gu) ?? ["tasks"];
  return [...words.join("-")].slice(0, MAX_STEM_CHARACTERS).join("");
}

export type Variant = Pick<Settings, "k" | "ablate" | "seed">;

/** What `variantName` adds for a run of a sweep, which leaves out one part at most. */
const SWEPT = new RegExp(String.raw`^-k(?<k>\d+)(-no-(?<part>${Part.options.join("|")}))?(-s(?<seed>-?\d+))?$`);

export function variantName(prefix: string, { k, ablate, seed }: Variant): string {
  return [prefix, `k${k}`, ...ablate.map((part) => `no-${part}`), ...(seed === undefined ? [] : [`s${seed}`])].join(
    "-",
  );
}

export function defaultRunName(sourceName: string, settings: Settings): string {
  return variantName(`${stemOf(sourceName)}-${settings.agents.solver.kind}`, settings);
}

/** A sweep is stored nowhere. Its runs are those that bear its name, here in the order of a table. */
export function runsOfSweep(sweep: string, runs: string[]): string[] {
  const members = runs.flatMap((run) => {
    const found = run.startsWith(sweep) && SWEPT.exec(run.slice(sweep.length))?.groups;
    if (!found) return [];
    return { run, k: Number(found.k), part: Part.options.indexOf(found.part as Part), seed: Number(found.seed ?? 0) };
  });
  return members.sort((a, b) => a.k - b.k || a.part - b.part || a.seed - b.seed).map(({ run }) => run);
}

/** The name becomes a folder of results, on any system. */
export function checkRunName(name: string): string {
  if (ONE_FOLDER_NAME.test(name) && Buffer.byteLength(name) <= MAX_RUN_NAME_BYTES) return name;
  throw refusal(
    "--run",
    `must be usable as one folder's name; begin with a letter or digit, leave out /\\:*?"<>| and keep it within ${MAX_RUN_NAME_BYTES} bytes`,
  );
}
