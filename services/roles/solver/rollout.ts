import type { RolloutOutcome } from "../../../events/outcome.ts";
import type { Aftermath } from "../job.ts";
import type { CollectedOutput } from "./deliverables.ts";

/** A selection repeats the outcomes of all its candidates in one message. The trajectory names more. */
const LEFT_OUT_IN_LOG = 3;

export async function rolloutOf(
  collected: CollectedOutput,
  { blobs, trajectory, ending }: Aftermath,
): Promise<RolloutOutcome> {
  const { output, delivered, leftOut, leftOutCount: count } = collected;
  // A rollout with no trajectory does not count, and one that left its work must.
  if (delivered && trajectory.isEmpty) await trajectory.record({ type: "note", text: "The solver printed nothing." });
  if (leftOut.length > 0 && !trajectory.isEmpty) {
    await trajectory.record({ type: "note", text: `Left out of the deliverables:\n${leftOut.join("\n")}` });
  }
  const stoppedAt = ending.kind === "stopped" ? ending.limit : undefined;
  return {
    kind: "rollout",
    trajectory: await trajectory.store(blobs),
    output,
    delivered,
    stoppedAt,
    ...(count > 0 && { leftOut: { count, first: leftOut.slice(0, LEFT_OUT_IN_LOG) } }),
  };
}
