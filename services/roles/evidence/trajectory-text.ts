import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Limit } from "../../../events/agent.ts";
import type { Digest } from "../../../events/digest.ts";
import { MAX_OBSERVATION_CHARS, Step } from "../../../events/trajectory.ts";
import type { Blobs } from "../../base/blobs/blobs.ts";
import { STREAM_FROM_BYTES } from "../../base/blobs/small-files.ts";
import { jsonIn } from "../../base/failures.ts";
import { counted, figure, indented, oneLine, startOf } from "../../base/wording.ts";

/** Of a longer line only the start is held in memory, and it is shown as it was stored. */
export const MAX_STEP_BYTES = 32 * 1024 * 1024;
const NEWLINE = 0x0a;
const LIMIT_WORDS: Record<Limit, string> = { timeoutSeconds: "time", maxUsd: "spend", maxTurns: "turn" };

export interface TrajectoryView {
  title: string;
  trajectory: Digest;
  stoppedAt?: Limit;
}

/** Renders a trajectory of any size to Markdown, holding one step in memory at a time. */
export async function writeTrajectory(blobs: Blobs, view: TrajectoryView, file: string): Promise<void> {
  mkdirSync(dirname(file), { recursive: true });
  let unwritten = "";
  for await (const text of render(blobs, view)) {
    unwritten += text;
    if (unwritten.length < STREAM_FROM_BYTES) continue;
    appendFileSync(file, unwritten);
    unwritten = "";
  }
  appendFileSync(file, unwritten);
}

export function describeStop(limit: Limit): string {
  return `stopped at its ${LIMIT_WORDS[limit]} limit before it had finished`;
}

async function* render(blobs: Blobs, { title, trajectory, stoppedAt }: TrajectoryView): AsyncIterable<string> {
  // Said at both ends, since a reader of a long file often sees only one of them.
  const stop = stoppedAt ? `\n**The agent was ${describeStop(stoppedAt)}.**\n` : "";
  yield `# ${title}\n${stop}`;
  let number = 0;
  let printing = false;
  for await (const lines of linesOf(blobs.read(trajectory))) {
    let text = "";
    for (const line of lines) {
      if (line.trim() === "") continue;
      const step = parseStep(line);
      // Where one printed chunk ends and the next begins is an accident of timing, so they are joined.
      const continues: boolean = printing && step?.type === "output";
      if (!continues) text += `\n## ${++number}. ${step ? heading(step) : "A step that could not be read"}\n\n`;
      text += step ? body(step) : observation(line);
      printing = step?.type === "output";
    }
    yield text;
  }
  yield `\nEnd of the trajectory: ${counted(number, "step")}.\n${stop}`;
}

/** The lines that each chunk completes, and at the end a half-written one. */
export async function* linesOf(chunks: AsyncIterable<Uint8Array>): AsyncIterable<string[]> {
  let parts: Uint8Array[] = [];
  let bytes = 0;
  const add = (part: Uint8Array) => {
    if (bytes < MAX_STEP_BYTES) parts.push(part.subarray(0, MAX_STEP_BYTES - bytes));
    bytes += part.length;
  };
  for await (const chunk of chunks) {
    const lines: string[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      lines.push(Buffer.concat(parts).toString());
      parts = [];
      bytes = 0;
      start = end + 1;
    }
    add(chunk.subarray(start));
    yield lines;
  }
  yield [Buffer.concat(parts).toString()];
}

export function parseStep(line: string): Step | null {
  return Step.safeParse(jsonIn(line)).data ?? null;
}

function heading(step: Step): string {
  if (step.type === "output") return "Printed";
  if (step.type === "note") return "Note from harness2";
  const by = step.by ? ` (subagent ${oneLine(step.by)})` : "";
  if (step.type === "text") return `${step.thought ? "Thought" : "Said"}${by}`;
  return `Tool ${oneLine(step.name)}${by}${step.failed ? ": FAILED" : ""}`;
}

function body(step: Step): string {
  if (step.type === "tool") {
    const result = step.output === "" ? "No result text.\n" : `Result:\n\n${observation(step.output)}`;
    return `${indented(step.input)}\n${result}`;
  }
  if (step.type !== "output") return indented(step.text);
  // Each line that a program prints is an observation, so a long one cannot take its neighbours with it.
  return step.text.replace(/\n$/, "").split("\n").map(observation).join("");
}

function observation(text: string): string {
  if (text.length <= MAX_OBSERVATION_CHARS) return indented(text);
  const lengths = `${figure(MAX_OBSERVATION_CHARS)} of ${figure(text.length)} characters`;
  const mark = `[harness2 cut this observation at ${lengths}. The cut is ours, made after the rollout.]`;
  return `${indented(startOf(text, MAX_OBSERVATION_CHARS))}\n${mark}\n\n`;
}
