import { type Digest, digestOf } from "../../../events/digest.ts";
import type { Reason } from "../../../events/reason.ts";
import type { RefineEvent, RefineInputs, RefinePins, RefineRunEvent } from "../../../events/refine/events.ts";
import { Library, LibraryEntry, SharedLessons } from "../../../events/refine/library.ts";
import { refineReason } from "../../../events/refine/reasons.ts";
import { CONTROL, Mode } from "../../../events/refine/terms.ts";
import { firstRefineVocabulary, refineVocabulary } from "../../../events/refine/vocabulary.ts";
import type { WorkRole } from "../../../events/role.ts";
import { firstRefineCharts, refineCharts } from "../../../machines/refine/charts.ts";
import { blobKind, type Citation, type Citations, cite, ENGINE_CITATIONS, FOLDER } from "../citations.ts";
import type { Method, Projection } from "../method.ts";
import { refineArms } from "./deliveries.ts";
import { type RefinePass, refineFold, selectionsOf } from "./record.ts";
import { detailsOf } from "./summary.ts";

const DOING: Partial<Record<WorkRole, string>> = {
  solver: "rolling out",
  proposer: "proposing",
  composer: "composing",
  selector: "selecting",
  reflector: "reflecting",
};

export const ENTRY = blobKind("entry", LibraryEntry, ({ harness }, as) =>
  cite(FOLDER, harness, `the harness in ${as}`),
);
const entriesOf = (lessons: Library) =>
  lessons.flatMap(({ task, entry }) => cite(ENTRY, entry, `the lesson of ${task}`));
const LIBRARY = blobKind("library", Library, entriesOf);
const SHARED = blobKind("shared", SharedLessons, entriesOf);

function ownCitations(event: RefineRunEvent | RefineEvent): Citation[] {
  if (event.type === "library.pinned") return cite(LIBRARY, event.library, `the ${event.mode} library`);
  if (event.type !== "launch.started") return [];
  return [...cite(FOLDER, event.pins.harness, "the base harness"), ...cite(SHARED, event.shared, "the shared lessons")];
}

const citations: Citations = {
  ofEvent: (event: RefineRunEvent | RefineEvent) => [...ENGINE_CITATIONS.ofEvent(event), ...ownCitations(event)],
  ofOutcome: (outcome, call) =>
    outcome.kind === "lesson"
      ? cite(ENTRY, outcome.entry, `the lesson of ${call}`)
      : ENGINE_CITATIONS.ofOutcome(outcome, call),
};

function changes(before: RefineInputs, now: RefineInputs): Reason[] {
  return [
    ...(before.harness === now.harness ? [] : [refineReason("harness-changed")]),
    ...(digestOf(before.editRules ?? null) === digestOf(now.editRules ?? null)
      ? []
      : [refineReason("edit-rules-changed")]),
    ...(digestOf(before.rules) === digestOf(now.rules) ? [] : [refineReason("rules-changed")]),
    ...(before.library === now.library ? [] : [refineReason("library-switched", { on: now.library })]),
    ...(before.thrifty?.audits === now.thrifty?.audits
      ? []
      : [refineReason("thrifty-switched", { on: !!now.thrifty })]),
    ...(`${before.solver?.components}` === `${now.solver?.components}` ? [] : [refineReason("components-changed")]),
  ];
}

function deliverables(pass: RefinePass): Map<string, Digest> {
  const folders = new Map<string, Digest>();
  for (const { mode, chosen } of selectionsOf(pass)) {
    if (chosen) folders.set(`${mode}/output`, chosen.output).set(`${mode}/harness`, chosen.harness);
  }
  return folders;
}

const projection: Projection<RefinePass, RefinePins> = {
  ...refineFold,
  inputsOf: ({ k, modes, control, pool, rules, harness, library, solver, ablate, thrifty, editRules }) => ({
    k,
    modes,
    control,
    pool,
    rules,
    harness,
    library,
    ...(editRules && { editRules }),
    ...(solver && { solver }),
    ...(ablate && { ablate }),
    ...(thrifty && { thrifty }),
  }),
  changes,
  citations,
  deliverables,
  deliversAt: ["mode.ended"],
  arms: refineArms,
  details: detailsOf,
  phaseOf: ({ mode, role }) => {
    if (mode !== "base") return `${mode}: ${DOING[role]}`;
    return role === "solver" ? "bases" : "triage";
  },
  resultOf: (pass) =>
    selectionsOf(pass)
      .flatMap(({ mode, chosen }) => (chosen && mode !== CONTROL ? `${mode} chose ${chosen.label}` : []))
      .join(", "),
  lessonsOf: ({ modes }) =>
    Mode.options.flatMap((mode) => {
      const entry = modes[mode]?.ending?.lesson;
      return entry ? [{ mode, entry }] : [];
    }),
};

/** Harness²: propose edits to a task's harness, probe them, compose the best, and deliver one output. */
export const refineMethod: Method = { vocabulary: refineVocabulary, charts: refineCharts, projection, log: "main" };

export const firstRefineMethod: Method = {
  ...refineMethod,
  vocabulary: firstRefineVocabulary,
  charts: firstRefineCharts,
};
