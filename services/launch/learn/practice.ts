import type { Digest } from "../../../events/digest.ts";
import type { PartOutcome } from "../../../events/learn/parts.ts";
import type { Practised } from "../../../events/learn/practice.ts";
import { MAX_BATCH_TASKS } from "../../../events/learn/terms.ts";
import { Mode } from "../../../events/refine/terms.ts";
import { type BlobWriter, putValue } from "../../base/blobs/blobs.ts";
import { grouped } from "../../base/lists.ts";
import { standingPass } from "../../projections/changes.ts";
import { type RefineRecord, selectionsOf } from "../../projections/refine/record.ts";
import type { RunRecord } from "../../projections/run-record.ts";
import type { Scope } from "../../projections/scope.ts";

/** What the finished tasks of a run of refine have to teach: an adopted edit, or a lesson. */
export function practisedIn(record: RunRecord, scope: Scope): { tasks: number; evidence: Practised[] } {
  const passes = scope.tasks
    .flatMap((task) => standingPass(record as RefineRecord, scope, task) ?? [])
    .filter((pass) => selectionsOf(pass).some(({ ok }) => ok));
  const evidence = passes.flatMap(({ inputs, modes }) =>
    Mode.options.flatMap((mode): Practised[] => {
      const { selection, ending } = modes[mode] ?? {};
      const { rubric: _, ...task } = inputs.task;
      const [chosen, entry] = [selection?.ok && selection.chosen, ending?.lesson ?? null];
      if (!chosen || (chosen.harness === inputs.harness && !entry)) return [];
      return [{ task, mode, start: inputs.harness, adopted: chosen.harness, output: chosen.output, entry }];
    }),
  );
  return { tasks: passes.length, evidence };
}

/** Batches are of about one size, and a domain's tasks stay together. */
export async function storePractice(
  blobs: BlobWriter,
  { tasks, evidence }: ReturnType<typeof practisedIn>,
): Promise<PartOutcome> {
  const ids = [...new Set(evidence.map(({ task }) => task.id))];
  const count = Math.ceil(ids.length / MAX_BATCH_TASKS);
  const places = new Map(ids.map((id, index) => [id, Math.floor((index * count) / ids.length)]));
  const batches: Digest[] = [];
  for (const [, batch] of grouped(evidence, ({ task }) => String(places.get(task.id))))
    batches.push(await putValue(blobs, batch));
  return { kind: "practised", tasks, batches };
}
