import { readTag } from "../tags.ts";

const DRESSED_VERDICT = /^[\s*_`"'.]*(pass|fail)(?:ed)?[\s*_`"'.]*$/i;
const SCORE = /^(\d+\.?\d*|\.\d+)(e-?\d+)?$/i;

export type JudgeReply = { score: number } | { problem: string };

/** A reply that says both, or echoes "pass or fail", is no verdict. The problem never quotes it. */
export function parseVerdict(reply: string): JudgeReply {
  const said = new Set(
    readTag(reply, "verdict").values.map((value) => DRESSED_VERDICT.exec(value)?.[1]?.toLowerCase()),
  );
  const [verdict] = said;
  if (said.size > 1) return { problem: "the judge gave conflicting verdicts" };
  return verdict ? { score: verdict === "pass" ? 1 : 0 } : { problem: "the judge gave no <verdict> of pass or fail" };
}

/** A check may log as it likes, and ends with its score. */
export function parseScore(printed: string): JudgeReply {
  const last = printed.trim().split("\n").at(-1)?.trim() ?? "";
  const isScore = SCORE.test(last) && Number(last) <= 1;
  return isScore ? { score: Number(last) } : { problem: "the check's last line is not a number from 0 to 1" };
}
