import type { Outcome } from "../../../events/outcome.ts";
import { readTag, withoutDrafts } from "../tags.ts";

const DRESSED_VERDICT = /^[\s*_`"'.]*(pass|fail)(?:ed)?[\s*_`"'.]*$/i;
const SCORE = /^(\d+(\.\d*)?|\.\d+)(e-?\d+)?$/i;

export type JudgeReply = { score: number } | { problem: string };

const verdictIn = (text: string) => DRESSED_VERDICT.exec(text)?.[1]?.toLowerCase();

/** A reply that says both, or echoes "pass or fail", is no verdict. The problem never quotes it. */
export function parseVerdict(reply: string): JudgeReply {
  const { values, unclosed = "" } = readTag(reply, "verdict");
  const said = values.map(verdictIn);
  const [verdict] = said;
  // A correction counts even when the reply ends before its closing tag.
  const distinct = new Set([...said, verdictIn(unclosed) ?? verdict]);
  if (said.length > 0 && distinct.size > 1) return { problem: "the judge gave conflicting verdicts" };
  if (verdict) return { score: verdict === "pass" ? 1 : 0 };
  const onlyDrafts = reply.trim() !== "" && withoutDrafts(reply).trim() === "";
  return {
    problem: onlyDrafts
      ? "the judge's reply ended in its reasoning, with no final verdict; it may need a higher maxOutputTokens"
      : "the judge gave no <verdict> of pass or fail",
  };
}

/** What its `<reason>` holds or, where that is nothing, all but the verdict. */
export function parseReason(reply: string): string {
  return readTag(reply, "reason").values.join("\n\n") || readTag(reply, "verdict").outside.trim();
}

/** A check may log as it likes, and ends with its score. */
export function parseScore(printed: string): JudgeReply {
  const last = printed.trim().split("\n").at(-1)?.trim() ?? "";
  const isScore = SCORE.test(last) && Number(last) <= 1;
  return isScore ? { score: Number(last) } : { problem: "the check's last line is not a number from 0 to 1" };
}

export function outcomeOf(reply: JudgeReply): Outcome {
  return "score" in reply
    ? { kind: "verdict", ...reply }
    : { kind: "failed", failure: "error", message: reply.problem };
}
