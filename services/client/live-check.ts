// The paid part of `check`: the smallest real calls that prove an agent can do its work.

import { randomBytes } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { AgentSettings, Spend } from "../../events/agent.ts";
import type { RefinePins } from "../../events/refine/events.ts";
import type { AgentName } from "../../events/refine/terms.ts";
import type { Brief } from "../../events/roles/briefs.ts";
import type { Step } from "../../events/trajectory.ts";
import { FolderLender } from "../agents/attempt-folders.ts";
import { type Blobs, putText } from "../base/blobs/blobs.ts";
import { putFiles } from "../base/blobs/folder.ts";
import { sum } from "../base/lists.ts";
import { UserError } from "../base/user-error.ts";
import type { Aftermath, Job } from "../roles/job.ts";
import { perform } from "../worker/attempt.ts";
import type { Session } from "./session.ts";

const LIVE_REQUEST = "This only checks that you can be reached. Use no tool and change no file: reply with one word.\n";
const LIVE_LIMITS = { timeoutSeconds: 120, maxTurns: 6 };
const WORD_BYTES = 4;
const MAX_QUOTED_CHARS = 200;

/** The smallest real call of an agent's first role. */
export async function tinyBrief(blobs: Blobs, name: AgentName, { rules, harness }: RefinePins): Promise<Brief> {
  const request = await putText(blobs, LIVE_REQUEST);
  const input = await putFiles(blobs, new Map());
  const task = { id: "check", domain: "check", request, input };
  const common = { task, rules, label: "check", prompt: { name: "solve", template: request }, harness } as const;
  if (name === "solver") return { ...common, role: "solver", mode: "base" };
  const mode = "parallel";
  if (name === "selector") {
    return { ...common, role: "selector", mode, shownAs: "files", candidates: [{ id: "A", content: harness }] };
  }
  return { ...common, role: "proposer", mode, k: 1, round: 1, problems: [], bases: [], pool: [], library: null };
}

/** Resolves to what the calls showed and cost. A `UserError` says what a run would trip over. */
export async function checkLive(
  session: Session,
  settings: AgentSettings,
  jobOf: (limited: AgentSettings) => Promise<Job>,
): Promise<string> {
  const job = await jobOf({ ...settings, ...LIVE_LIMITS });
  if (settings.kind === "command") return `; it answered, for ${costOf([await call(session, job)])}`;
  const spends = [await proveToolUse(session, job)];
  if (job.role === "judge") spends.push(await call(session, job));
  if (settings.price && spends.some(({ unknown, inputTokens }) => unknown && inputTokens === 0)) {
    const fix = "turn on usage reports in its server, or set its price to 0 if it is free";
    throw new UserError(`${settings.model} reports no usage, so its spend cannot be measured: ${fix}`);
  }
  return `; it answered with a tool's help, for ${costOf(spends)}`;
}

async function call({ agentOf, location }: Session, job: Job, onStep?: (step: Step) => void): Promise<Spend> {
  const agent = await agentOf(job.settings.kind);
  const { signal } = new AbortController();
  const lender = new FolderLender();
  const attempt = { job, agent, lender, environment: location.environment, signal, onStep };
  const { outcome, spend } = await perform(attempt).finally(() => lender.close());
  if (outcome.kind === "failed") throw new UserError(outcome.message);
  return spend;
}

/** The agent must say a word that it can learn only from a file, which takes a tool and a second turn. */
function proveToolUse(session: Session, job: Job): Promise<Spend> {
  const word = `w${randomBytes(WORD_BYTES).toString("hex")}`;
  const file = `${job.role === "solver" ? "input" : "context"}/word.txt`;
  const uses: ToolUse[] = [];
  const probe: Job = {
    ...job,
    async prepare(workspace) {
      const { settings } = await job.prepare(workspace);
      await mkdir(dirname(join(workspace, file)), { recursive: true });
      await writeFile(join(workspace, file), `${word}\n`);
      return {
        settings,
        prompt: `This only checks your tools. Read ${file} and reply with the word in it. Change no file.\n`,
      };
    },
    async conclude(aftermath) {
      const message = problemOf(aftermath, word, uses);
      return message ? { kind: "failed", failure: "error", message } : { kind: "verdict", score: 1 };
    },
  };
  return call(session, probe, (step) => step.type === "tool" && uses.push(step));
}

type ToolUse = Extract<Step, { type: "tool" }>;

function problemOf({ ending, reply }: Aftermath, word: string, uses: ToolUse[]): string | undefined {
  const last = uses.at(-1);
  if (ending.kind === "failed") {
    return last ? `it called a tool, but the turn after that failed: ${ending.message}` : ending.message;
  }
  if (ending.kind === "stopped") return `it reached its ${ending.limit} in a check that asks it only to read one file`;
  if (reply.includes(word)) return undefined;
  if (!last) return "it used no tool when asked to read a file: choose a model, and a server, that can call tools";
  if (last.failed)
    return `its tool ${last.name} could not read a file of its workspace: ${last.output.slice(0, MAX_QUOTED_CHARS)}`;
  return "it called a tool but did not say what the file holds: check that its server passes tool results on";
}

function costOf(spends: Spend[]): string {
  if (spends.some(({ unknown }) => unknown)) return "an unknown cost";
  return `$${sum(spends.map(({ usd }) => usd)).toFixed(4)}`;
}
