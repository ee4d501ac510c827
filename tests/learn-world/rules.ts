// The planted truth: how likely the solver is to pass a task with some rules. A rule is a line of `system.md`.
import type { Digest } from "../../events/digest.ts";
import type { Blobs } from "../../services/base/blobs/blobs.ts";
import { getFiles, putFiles } from "../../services/base/blobs/folder.ts";
import { passRate, shifted, shiftFor, uniform } from "../outputs/statistics/world.ts";

const FILE = "system.md";
const HARMFUL_RULES = 3;
const USELESS_RULES = 6;
/** In the mean pass rate, for each. */
const HARM = 0.1;
/** In log-odds, on the one task that it fits. */
const SPECIFIC_SHIFT = 3;

/** What there is to learn: a gain in the mean pass rate, which so many rules share equally. */
export interface OnOffer {
  gain: number;
  trueRules: number;
}

export type Kind = "true" | "harmful" | "useless" | "specific";

const numbered = (kind: Kind, count: number) => Array.from({ length: count }, (_, index) => `${kind} ${index + 1}`);

const shifts = new Map<number, number>();

function shiftOf(gain: number): number {
  if (!shifts.has(gain)) shifts.set(gain, shiftFor(gain));
  return shifts.get(gain);
}

export const isOfKind = (kind: Kind) => (rule: string) => rule.startsWith(`${kind} `);

export class Truth {
  constructor(
    readonly seed: number,
    readonly onOffer: OnOffer,
  ) {}

  /** The rules of a kind that an editor of this task may think of. */
  rulesOf(kind: Kind, task: string): string[] {
    if (kind === "specific") return [`specific ${task}`];
    return numbered(kind, { true: this.onOffer.trueRules, harmful: HARMFUL_RULES, useless: USELESS_RULES }[kind]);
  }

  /** In log-odds. */
  effectOf(rule: string, task: string): number {
    if (isOfKind("true")(rule)) return shiftOf(this.onOffer.gain) / this.onOffer.trueRules;
    if (isOfKind("harmful")(rule)) return shiftOf(-HARM);
    return rule === `specific ${task}` ? SPECIFIC_SHIFT : 0;
  }

  chanceOf(task: string, rules: string[]): number {
    const shift = rules.reduce((sum, rule) => sum + this.effectOf(rule, task), 0);
    return shifted(passRate(uniform(`${this.seed} ${task}`)), shift);
  }
}

export async function rulesIn(blobs: Blobs, harness: Digest): Promise<string[]> {
  return Buffer.from((await getFiles(blobs, harness)).get(FILE))
    .toString()
    .split("\n");
}

/** The same rules make the same harness. */
export function harnessOf(blobs: Blobs, rules: string[]): Promise<Digest> {
  return putFiles(blobs, new Map([[FILE, Buffer.from([...new Set(rules)].sort().join("\n"))]]));
}
