// An eval as JUnit XML. It holds a failure or an error exactly when the command's exit code is not 0.
import { html as xml } from "../report/markup.ts";
import { percent, points } from "../report/wording.ts";
import type { EvalResult, EvalTask } from "./eval-result.ts";
import { evidence, gateSentences, headline } from "./wording.ts";

interface Case {
  classname: string;
  name: string;
  /** None means that it passed. */
  outcome?: "failure" | "error" | "skipped";
  message: string;
}

function gateOutcome({ status, tooManyLeftOut, gate }: EvalResult): Case["outcome"] {
  if (gate?.failed) return "failure";
  if (status === "running") return "skipped";
  return status !== "done" || tooManyLeftOut ? "error" : undefined;
}

function gateCase(result: EvalResult, message: string): Case {
  return { classname: "harness2", name: result.gate ? "gate" : "result", outcome: gateOutcome(result), message };
}

function taskCase(task: EvalTask, { status }: EvalResult, broke: Set<string>): Case {
  const { id, domain, candidate, baseline, difference, leftOut, notes } = task;
  const named = { classname: `tasks.${domain}`, name: id };
  const unfinished = status === "done" ? null : "the eval has not finished";
  const cause = unfinished ?? leftOut;
  if (cause !== null) return { ...named, outcome: "skipped", message: cause };
  const figures = [
    candidate !== null && `candidate ${percent(candidate)}`,
    baseline !== null && `baseline ${percent(baseline)}`,
    difference !== null && `${points(difference)} points`,
  ];
  const message = [figures.filter(Boolean).join(", "), ...notes.map(({ text }) => text)].join("; ");
  return { ...named, outcome: broke.has(id) ? "failure" : undefined, message };
}

function caseLine({ classname, name, outcome, message }: Case): string {
  // Some readers show only the attribute, and others only the text.
  const body = outcome
    ? xml`<${outcome} message="${message}">${message}</${outcome}>`
    : xml`<system-out>${message}</system-out>`;
  return xml`    <testcase classname="${classname}" name="${name}">${body}</testcase>`.source;
}

/** A command that ends with an eval gives its own name, and says the result in its own words. */
export function evalJunit(
  result: EvalResult,
  { command = "eval", sentences = [`${headline(result)}.`, ...evidence(result), ...gateSentences(result)] } = {},
): string {
  const broke = new Set(result.gate?.broke);
  const cases = [gateCase(result, sentences.join(" ")), ...result.tasks.map((task) => taskCase(task, result, broke))];
  const count = (wanted: Case["outcome"]) => cases.filter(({ outcome }) => outcome === wanted).length;
  const counts = xml`tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}"`;
  const lines = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    xml`<testsuites name="harness2 ${command}" ${counts}>`.source,
    xml`  <testsuite name="${result.run}" ${counts} skipped="${count("skipped")}">`.source,
    ...cases.map(caseLine),
    "  </testsuite>",
    "</testsuites>\n",
  ];
  // Unlike HTML, XML forbids these too.
  return lines.join("\n").replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd");
}
