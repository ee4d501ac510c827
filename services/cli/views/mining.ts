import { relative } from "node:path";
import { shortId } from "../../base/git.ts";
import { grouped } from "../../base/lists.ts";
import { spendText } from "../../base/money.ts";
import { counted, figure } from "../../base/wording.ts";
import type { DroppedCommit, DropReason, MinedTask, Mining, MiningProgress } from "../../client/index.ts";
import { BROKEN } from "../../launch/mine/drops.ts";
import { MAX_BROKEN_IN_A_ROW, MAX_FIX_FILES, MAX_FIX_LINES } from "../../launch/mine/limits.ts";
import { subjectOf } from "../../launch/mine/message.ts";
import { table } from "./table.ts";

const SHOWN_LINES = 15;

const MEANINGS: Record<DropReason, string> = {
  merge: "it joins branches, whose commits are looked at one by one",
  "no-parent": "there is no commit before it to start from",
  "no-tests": "it changes no test",
  "only-tests": "it changes nothing but tests",
  "too-large": `it changes over ${MAX_FIX_FILES} files or ${figure(MAX_FIX_LINES)} lines besides tests`,
  "no-message": "it has no message to be the request",
  "no-checkout": "its parent cannot be checked out whole",
  "setup-failed": "the check could not be started",
  "passes-before": "the check passes without its change",
  "fails-after": "the check fails with its change",
  flaky: "the check gave two answers for the same files",
  "timed-out": "the check did not end in time",
  "not-described": "the improver wrote no usable request",
  removed: "its row was taken out of the list",
};
const REASON_CHARS = Math.max(...Object.keys(MEANINGS).map((reason) => reason.length));

/** What to do when nothing is kept, for the reasons that the user can act on. */
const ADVICE: Partial<Record<DropReason, string>> = {
  "setup-failed": "Correct repo.setup, and name each host that it needs in repo.setupHosts.",
  "fails-after":
    "repo.check must pass in a fresh checkout with no network: install what it lacks in repo.setup, or leave out the tests that cannot pass.",
  "passes-before": "See that repo.check runs the files of repo.tests, and exits with an error when one fails.",
  "timed-out": "Raise repo.checkSeconds, or have repo.check run fewer tests.",
  flaky: "Have repo.check leave out the tests that pass only at times.",
  "not-described": "Choose another improver, or leave out --describe.",
  "no-checkout": "Mend that, and mine again.",
};

const spoken = (reason: string) => reason.replace("-", " ");
const verdictLine = (commit: string, verdict: string, subject: string) =>
  `${shortId(commit)}  ${verdict.padEnd(REASON_CHARS)}  ${subject}`;

export function keptLine({ testsFrom, request }: MinedTask): string {
  return verdictLine(testsFrom, "KEPT", subjectOf(request));
}

export function droppedLine({ commit, subject, reason, detail }: DroppedCommit): string {
  const isSentence = reason === "too-large" || reason === "not-described";
  return verdictLine(commit, spoken(reason), isSentence ? `${subject} (${detail})` : subject);
}

export function miningProgressLine({ commit, step, settled, total, kept }: MiningProgress): string {
  return `[mining] ${figure(settled)} of ${counted(total, "commit")} settled, ${kept} kept; ${shortId(commit)}: ${step}`;
}

/** The most common first. */
function byReason(dropped: DroppedCommit[]): [DropReason, DroppedCommit[]][] {
  return grouped(dropped, ({ reason }) => reason).sort(([, a], [, b]) => b.length - a.length);
}

function likeliestCause(dropped: DroppedCommit[]): string[] {
  const [reason, [newest] = []] = byReason(dropped).find(([reason]) => ADVICE[reason]) ?? [];
  if (!reason || !newest) {
    if (dropped.length === 0) return ["There is no commit to look at: give --since an older one."];
    return ["No commit could be tried. See that repo.tests matches the tests and nothing else, or look further back."];
  }
  const printed = newest.detail?.trim().split(/\r?\n/).slice(-SHOWN_LINES) ?? [];
  return [
    `The likeliest cause: ${MEANINGS[reason]}. For ${shortId(newest.commit)}, the last lines were:`,
    ...printed.map((line) => `  | ${line.replaceAll("\t", "  ")}`),
    `${ADVICE[reason]} A change to repo in the settings has the commits tried again, and so does --retry.`,
  ];
}

function endLines({ status, reason, kept, dropped, left }: Mining): string[] {
  if (status === "interrupted") return ['Stopped. "harness2 mine" goes on from here.'];
  if (status === "paused") {
    const broken = dropped.filter(({ reason }) => BROKEN.includes(reason));
    const advice = broken.length >= MAX_BROKEN_IN_A_ROW ? likeliestCause(broken) : [];
    return [`Paused: ${reason}. The same command goes on from here.`, ...advice];
  }
  if (kept.length === 0) return likeliestCause(dropped);
  const more = left > 0 ? [`${counted(left, "older commit")} not looked at: raise --max for more.`] : [];
  return [...more, 'Next: read the requests, then run "harness2 check" and "harness2 eval --against none".'];
}

export function miningLines(mining: Mining, isDescribed: boolean): string[] {
  const { file, kept, dropped, added, spend } = mining;
  const rows = byReason(dropped).map(([reason, { length }]) => [
    `  ${figure(length)}`,
    spoken(reason),
    MEANINGS[reason],
  ]);
  const [now, total] = [spend.now, spend.total].map((tally) => spendText({ ...tally, budgetUsd: null }));
  const untouched = isDescribed && added < kept.length;
  return [
    `Kept ${kept.length} of ${counted(kept.length + dropped.length, "commit")}, and added ${added} to ${relative(process.cwd(), file)}`,
    ...(rows.length > 0 ? [`Dropped ${figure(dropped.length)}:`, ...table(rows)] : []),
    ...(isDescribed ? [`Spent now: ${now}. All describing in this project: ${total}`] : []),
    ...(untouched ? ["The rows that were there keep their requests. To have all described, name a new file."] : []),
    ...endLines(mining),
  ];
}
