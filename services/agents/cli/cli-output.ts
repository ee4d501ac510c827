import { type Price, type Spend, UNKNOWN_SPEND } from "../../../events/agent.ts";
import type { Step } from "../../../events/trajectory.ts";
import { jsonIn } from "../../base/failures.ts";
import type { AgentCall, Ending } from "../agent.ts";
import { type Failure, failed } from "../ending.ts";
import { endingWithoutExit } from "../process/process-ending.ts";
import type { ProcessEnd } from "../process/run-process.ts";
import { refusalOf } from "../provider-fault.ts";
import { spendOf } from "../spend.ts";
import type { Adapter, CliFault, CliReport, EventReader } from "./adapter.ts";

const READING_TOOL = /^(read|glob|grep|list|search|skill)$/i;
const SIGNED_OUT = /not logged in|api key is missing/i;
/** For the faults that a CLI words without their status. */
const STATUS_BY_WORDING: [RegExp, number][] = [
  [/overloaded|at capacity|rate.limit/i, 529],
  [/high demand|server.error/i, 500],
  [/connect|socket|network|timed out|timeout|stream (?:closed|ended)|error sending request/i, 502],
];

/** Turns a CLI's lines of JSON into steps, and keeps what they say of how the call went. */
export class CliOutput {
  readonly report: CliReport = { reply: "", closed: false };
  readonly #reader: EventReader;
  /** The unfinished last line. The limit on a process's output bounds it. */
  #line = "";
  #acted = false;

  constructor(
    private readonly adapter: Pick<Adapter, "program" | "reader">,
    private readonly call: AgentCall,
  ) {
    this.#reader = adapter.reader(call.folders.home);
  }

  /** Splits lines itself, since `readline` would read on while a step is being recorded, and so not slow a flood. */
  async add(text: string): Promise<void> {
    const [first, ...rest] = text.split("\n");
    this.#line += first;
    for (const next of rest) {
      // A CLI may print a plain notice among its events, which the reader passes over.
      await this.#record(await this.#reader.read(jsonIn(this.#line), this.report));
      this.#line = next;
    }
  }

  async end(): Promise<void> {
    await this.add("\n");
    await this.#record((await this.#reader.rest?.(this.report)) ?? []);
  }

  async #record(steps: Step[]): Promise<void> {
    this.call.showUnderWay?.(this.#reader.underWay?.() ?? []);
    for (const step of steps) {
      this.#acted ||= step.type === "tool" && !READING_TOOL.test(step.name);
      await this.call.record(step);
    }
  }

  /** An exit code of 0 is not enough: each CLI gives it after some failures too. */
  ending(end: ProcessEnd, stderr: string): Ending {
    const { program } = this.adapter;
    const { fault, retrying, closed, reply } = this.report;
    // It was the provider that used up the time.
    if (end.kind === "timed-out" && retrying) return failureOf(program, retrying);
    if (end.kind !== "exited") return endingWithoutExit(end, program, stderr);
    const { code } = end;
    const said = stderr ? `: ${stderr}` : "";
    if (fault) return failureOf(program, fault);
    if (code !== 0) return failed("error", `${program} exited with code ${code}${said}`);
    if (!closed) return failed("error", `${program} ended without finishing its answer${said}`);
    if (!reply.trim() && !this.#acted) return failed("error", `the model gave ${program} an empty answer`);
    return { kind: "finished" };
  }

  /** By the CLI's own account, for a call that had no gateway. */
  spend(price: Price | undefined): Spend {
    const { tokens, usd, uncounted = false, closed } = this.report;
    if (!tokens) return UNKNOWN_SPEND;
    const spend = spendOf(tokens, price);
    const priced = !price && usd !== undefined ? { ...spend, usd, unknown: false } : spend;
    return { ...priced, unknown: priced.unknown || uncounted || !closed };
  }
}

function failureOf(program: string, { status, message }: CliFault): Failure {
  const said = `${program} failed: ${message}`;
  if (SIGNED_OUT.test(message)) return failed("credentials", said);
  const statusCode = status ?? STATUS_BY_WORDING.find(([wording]) => wording.test(message))?.[1];
  const { kind, outage } = refusalOf({ statusCode, message, responseBody: message });
  return {
    ...failed(kind === "credentials" || kind === "rate-limit" ? kind : "error", said),
    ...(outage && { outage }),
  };
}
