import type { Fact } from "./memory.ts";

/** Each side is checked twice, so that a test that passes by chance makes no task. */
const CHECKS = [false, true, false, true];

export type TrialResult =
  { kind: "passed" | "failed" | "timed-out"; printed: string } | { kind: "ungraded"; message: string };

/** `check` grades the parent with the commit's tests, with its change or without. */
export async function tryCommit(
  check: (isChanged: boolean, step: string) => Promise<TrialResult>,
): Promise<Fact<"trial">> {
  let printed = "";
  for (const [index, isChanged] of CHECKS.entries()) {
    const result = await check(isChanged, `check ${index + 1} of ${CHECKS.length}`);
    if (result.kind === "ungraded") return { reason: "setup-failed", detail: result.message };
    const detail = result.printed;
    if (result.kind === "timed-out") return { reason: "timed-out", detail };
    if ((result.kind === "passed") !== isChanged) {
      const isRepeat = CHECKS.indexOf(isChanged) < index;
      return { reason: isRepeat ? "flaky" : isChanged ? "fails-after" : "passes-before", detail };
    }
    if (!isChanged) printed = detail;
  }
  return { printed };
}
