import type { Digest } from "../../../events/digest.ts";
import type { EditorBrief, ReflectorBrief } from "../../../events/roles/briefs.ts";
import { grouped } from "../../base/lists.ts";

/** Groups of two or more labels that share a value. */
function groupsOf(values: [label: string, value: Digest][]): string[][] {
  const groups = grouped(values, ([, value]) => value).map(([, members]) => members.map(([label]) => label));
  return groups.filter(({ length }) => length > 1);
}

/** Says which rollouts had the same harness and which delivered the same, so that chance is not read as an effect. */
export function equalsIn({ bases, pool }: EditorBrief | ReflectorBrief): string[] {
  // The first stage of a pool always starts from the base harness.
  const baseHarness = pool[0]?.start ?? "";
  const rollouts = [...bases.map((base) => ({ ...base, harness: baseHarness })), ...pool];
  const harnesses = groupsOf(rollouts.map(({ label, harness }) => [label, harness]));
  const outputs = groupsOf(
    rollouts.flatMap(({ label, rollout }) =>
      rollout.kind === "rollout" && rollout.delivered ? [[label, rollout.output]] : [],
    ),
  );
  return [
    ...harnesses.map(
      (labels) => `The very same harness ran ${labels.join(", ")}: whatever differs between these is chance`,
    ),
    ...outputs.map((labels) => `The very same deliverables came from ${labels.join(", ")}: read one`),
  ];
}
