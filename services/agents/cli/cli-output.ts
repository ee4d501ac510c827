import { type Price, type Spend, UNKNOWN_SPEND } from "../../../events/agent.ts";
import { jsonIn } from "../../base/failures.ts";
import type { AgentCall, Ending } from "../agent.ts";
import { failed } from "../ending.ts";
import { spendOf } from "../spend.ts";
import type { Adapter, CliReport, EventReader } from "./adapter.ts";

const READING_TOOL = /^(read|glob|grep|list|skill)$/i;
const CREDENTIALS_STATUSES = [401, 402, 403];
const RATE_LIMIT_STATUSES = [429, 503, 529];

/** Turns a CLI's lines of JSON into steps, and keeps what they say of how the call went. */
export class CliOutput {
  readonly report: CliReport = { reply: "", closed: false };
  readonly #read: EventReader;
  /** The unfinished last line. The limit on a process's output bounds it. */
  #line = "";
  #acted = false;

  constructor(
    private readonly adapter: Adapter,
    private readonly call: AgentCall,
  ) {
    this.#read = adapter.reader();
  }

  /** Splits lines itself, since `readline` would read on while a step is being recorded, and so not slow a flood. */
  async add(text: string): Promise<void> {
    const [first, ...rest] = text.split("\n");
    this.#line += first;
    for (const next of rest) {
      // A CLI may print a plain notice among its events, which the reader passes over.
      for (const step of this.#read(jsonIn(this.#line), this.report)) {
        this.#acted ||= step.type === "tool" && !READING_TOOL.test(step.name);
        await this.call.record(step);
      }
      this.#line = next;
    }
  }

  /** An exit code of 0 is not enough: each CLI gives it after some failures too. */
  ending(code: number, stderr: string): Ending {
    const { program } = this.adapter;
    const { fault, closed, reply } = this.report;
    const said = stderr ? `: ${stderr}` : "";
    if (fault) return failed(failureOf(fault), `${program} failed: ${fault.message}`);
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

function failureOf({ status = 0, message }: NonNullable<CliReport["fault"]>): "credentials" | "rate-limit" | "error" {
  if (CREDENTIALS_STATUSES.includes(status) || /not logged in|api key is missing/i.test(message)) return "credentials";
  return RATE_LIMIT_STATUSES.includes(status) ? "rate-limit" : "error";
}
