// The planted world's agents. Only the solver and the reflector are given the truth, and the reflector sees it dimly.
import { type Digest, digestOf } from "../../events/digest.ts";
import type { Outcome } from "../../events/outcome.ts";
import { Library, LibraryEntry } from "../../events/refine/library.ts";
import { TRIAGE } from "../../events/refine/terms.ts";
import type { EditorBrief, ReflectorBrief, SelectorBrief, SolverBrief } from "../../events/roles/briefs.ts";
import { type Blobs, getValue, putText, putValue } from "../../services/base/blobs/blobs.ts";
import { getManifest, putFiles } from "../../services/base/blobs/folder.ts";
import { mean } from "../../services/outputs/statistics/bootstrap.ts";
import { choice } from "../outputs/statistics/world.ts";
import { Random } from "../simulation/world.ts";
import { distil } from "./distiller.ts";
import type { Agents } from "./quick-run.ts";
import { harnessOf, type Kind, rulesIn, type Truth } from "./rules.ts";

/** A proposer's own idea, in twentieths. Null changes nothing. */
const IDEAS = Object.entries({ true: 6, useless: 6, harmful: 3, specific: 3, none: 2 }).flatMap(([kind, count]) =>
  Array<Kind | null>(count).fill(kind === "none" ? null : (kind as Kind)),
);
const COPIES_A_LESSON = 0.25;
/** How often the composer keeps a proposal whose probe did worse than the bases, as well, or better. */
const KEEPS_PROPOSAL = [0.3, 0.5, 0.7];
/** Of triage and the reflector. The selector's figures are in `choice`. */
const IS_RIGHT = 0.7;
const SAYS_CONFOUNDED = 0.3;
const VERDICTS = ["hurt", "no observed effect", "helped"];

interface Call {
  truth: Truth;
  blobs: Blobs;
  random: Random;
}

/** An output is one file, whose name is its grade. No two are the same bytes. */
async function gradeOf(blobs: Blobs, output: Digest): Promise<number> {
  return Number((await getManifest(blobs, output))[0].path);
}

async function solve({ truth, blobs, random }: Call, { task, harness }: SolverBrief): Promise<Outcome> {
  const passes = random.fraction() < truth.chanceOf(task.id, await rulesIn(blobs, harness));
  const work = Buffer.from(String(random.fraction()));
  const output = await putFiles(blobs, new Map([[String(Number(passes)), work]]));
  return { kind: "rollout", trajectory: await blobs.put(work), output, delivered: true };
}

async function edited(blobs: Blobs, start: Digest, added: string[]): Promise<Outcome> {
  const harness = await harnessOf(blobs, [...(await rulesIn(blobs, start)), ...added]);
  return { kind: "edit", harness, problems: [], notes: await putText(blobs, added.join("\n")) };
}

async function propose({ truth, blobs, random }: Call, { task, harness, library }: EditorBrief): Promise<Outcome> {
  if (library && random.fraction() < COPIES_A_LESSON) {
    const { entry } = random.pick(await getValue(blobs, Library, library));
    return edited(blobs, harness, [(await getValue(blobs, LibraryEntry, entry)).lesson]);
  }
  const kind = random.pick(IDEAS);
  return edited(blobs, harness, kind ? [random.pick(truth.rulesOf(kind, task.id))] : []);
}

async function compose({ blobs, random }: Call, { harness, bases, pool }: EditorBrief): Promise<Outcome> {
  const usual = mean(await Promise.all(bases.map(({ rollout }) => gradeOf(blobs, rollout.output))));
  const kept: string[] = [];
  for (const { harness, rollout } of pool) {
    const lead = Math.sign((await gradeOf(blobs, rollout.output)) - usual);
    if (random.fraction() < KEEPS_PROPOSAL[lead + 1]) kept.push(...(await rulesIn(blobs, harness)));
  }
  return edited(blobs, harness, kept);
}

async function select({ blobs, random }: Call, { candidates, label }: SelectorBrief): Promise<Outcome> {
  const graded = await Promise.all(
    candidates.map(async ({ id, content }) => ({ id, grade: await gradeOf(blobs, content) })),
  );
  const { id, grade } = graded.reduce((a, b) => (choice(a.grade, b.grade, () => random.fraction()) === "A" ? a : b));
  const triage = label === TRIAGE && { refine: random.fraction() < IS_RIGHT === (grade === 0) };
  return { kind: "choice", id, why: "", ...triage };
}

function verdictOn({ truth, random }: Call, rule: string, task: string): string {
  if (random.fraction() < SAYS_CONFOUNDED) return "confounded";
  const right = VERDICTS[Math.sign(truth.effectOf(rule, task)) + 1];
  return random.fraction() < IS_RIGHT ? right : random.pick(VERDICTS.filter((verdict) => verdict !== right));
}

/** Its lesson is a rule that it thinks helped. Without one there is no entry, and its verdicts are not kept. */
async function reflect(call: Call, brief: ReflectorBrief): Promise<Outcome> {
  const { blobs } = call;
  const { task, mode, harness, baseHarness, pool, adoption } = brief;
  const before = await rulesIn(blobs, baseHarness);
  const tried = new Set((await Promise.all(pool.map(({ harness }) => rulesIn(blobs, harness)))).flat());
  const verdicts = [...tried]
    .filter((rule) => !before.includes(rule))
    .map((rule) => [rule, verdictOn(call, rule, task.id)]);
  const [lesson] = verdicts.find(([, verdict]) => verdict === "helped") ?? [];
  if (!lesson) return { kind: "no-lesson" };
  const texts = { label: adoption.label, why: "", cue: "", evidence: "", edits: JSON.stringify(verdicts), lesson };
  return {
    kind: "lesson",
    entry: await putValue(blobs, { task: task.id, domain: task.domain, mode, harness, ...texts }),
  };
}

async function grade({ blobs }: Call, { output }: { output: Digest }): Promise<Outcome> {
  return { kind: "verdict", score: await gradeOf(blobs, output) };
}

const ROLES = {
  solver: solve,
  proposer: propose,
  composer: compose,
  selector: select,
  reflector: reflect,
  judge: grade,
};

export function agentsOf(truth: Truth, blobs: Blobs): Agents {
  return (brief, key) => {
    const random = new Random(Number.parseInt(digestOf([truth.seed, key]).slice(0, 8), 16));
    return "batches" in brief ? distil(blobs, random, brief) : ROLES[brief.role]({ truth, blobs, random }, brief);
  };
}
