import { type AgentSettings, NO_SPEND, UNKNOWN_SPEND } from "../../../events/agent.ts";
import { messageOf } from "../../base/user-error.ts";
import type { AgentCall, AgentResult, Ending } from "../agent.ts";
import { CliOutput } from "../cli/cli-output.ts";
import { type ModelRoute, meteredEnding, runMetered, setupOf } from "../cli/metered.ts";
import { isPinned } from "../command/users-command.ts";
import { failed, INTERRUPTED, timerMs, unpaid } from "../ending.ts";
import { findProgram } from "../process/environment.ts";
import type { ProcessEnd } from "../process/run-process.ts";
import { installationOf } from "../sandbox/installation.ts";
import { sandboxKindOf } from "../sandbox/open.ts";
import { privatePaths } from "../sandbox/private-paths.ts";
import { workdirOf } from "../sandbox/sandbox.ts";
import { writeTexts } from "../write-texts.ts";
import { knownAgent } from "./known-agents.ts";
import { launchOf } from "./launch.ts";
import { AcpPeer } from "./peer.ts";
import { AcpSession } from "./session.ts";

/** From the program's start until it has opened a session. */
const MAX_START_SECONDS = 120;
const FINISHED: Ending = { kind: "finished" };

/** One start of an ACP agent. */
export class AcpRun {
  readonly session: AcpSession;
  readonly #program: string;
  readonly #peer: AcpPeer;
  readonly #output: CliOutput;
  readonly #done = new AbortController();

  constructor(
    private readonly call: AgentCall,
    private readonly route: ModelRoute,
  ) {
    this.#program = call.settings.command?.[0] ?? "";
    this.#peer = new AcpPeer(call);
    this.#output = new CliOutput({ program: this.#program, reader: () => this.#peer }, call);
    this.session = new AcpSession(this.#peer.connection.agent, this.#program);
  }

  /** With no prompt it only opens a session. */
  async run(prompt: string | undefined): Promise<AgentResult> {
    if (this.call.signal.aborted) return unpaid(INTERRUPTED);
    const own = await this.#converse(prompt).catch((error: unknown) => failed("error", messageOf(error)));
    // What it did with a prompt and without the gateway may have been paid for elsewhere.
    const isUnmetered = this.session.wasPrompted && !this.route.gateway?.wasAsked();
    const ending = meteredEnding(this.call, this.route, own);
    return { ending, reply: this.#output.report.reply, spend: isUnmetered ? UNKNOWN_SPEND : NO_SPEND };
  }

  async #converse(prompt: string | undefined): Promise<Ending> {
    const { command, variables, files, preface } = await launchOf(setupOf(this.call, this.route));
    await writeTexts(this.call.folders.home, files);
    const mounts = await helpersOf(this.call);
    const answered = this.#ask(prompt && preface ? `${preface}\n\n---\n\n${prompt}` : prompt);
    const { end, stderr } = await runMetered(this.call, this.route, {
      ...{ command, variables, mounts, input: this.#peer.input, done: this.#done.signal },
      lent: programsOf(this.call.settings),
      onStdout: (text) => this.#output.add(text),
    }).finally(() => this.#output.end());
    const answer = await answered;
    if (!answer) return this.#withoutAnswer(end, stderr);
    if (answer.kind === "failed" && stderr) return failed(answer.failure, `${answer.message}; it printed: ${stderr}`);
    return answer.kind === "finished" && this.session.wasPrompted ? this.#afterTurn() : answer;
  }

  /** Undefined when the program ended first. */
  async #ask(prompt: string | undefined): Promise<Ending | undefined> {
    const deadline = setTimeout(() => this.#done.abort(), timerMs(MAX_START_SECONDS));
    try {
      const id = await this.session.open(workdirOf(this.call), this.route.model.provider);
      clearTimeout(deadline);
      return prompt === undefined ? FINISHED : await this.session.prompt(id, prompt);
    } catch (error) {
      return this.#peer.connection.signal.aborted ? undefined : this.session.failureOf(error);
    } finally {
      clearTimeout(deadline);
      this.#done.abort();
    }
  }

  #withoutAnswer(end: ProcessEnd, stderr: string): Ending {
    const { wasPrompted, method } = this.session;
    const isSilent = end.kind === "timed-out" || (end.kind === "exited" && end.code === 0);
    if (wasPrompted || !isSilent) return this.#output.ending(end, stderr);
    const fix = "check that command has the flag with which it speaks the Agent Client Protocol, such as --acp";
    return failed(
      "error",
      `${this.#program} gave no answer to ${method}: ${fix}${stderr && `; it printed: ${stderr}`}`,
    );
  }

  /** An agent's word that its turn has ended well is not enough. */
  #afterTurn(): Ending {
    const { gateway } = this.route;
    if (gateway && !gateway.wasAsked()) {
      const fix = 'point it at $HARNESS2_GATEWAY_URL in variables or homeFiles, or set "gateway: false"';
      // No other failure stops the run, and each retry might spend past the budget.
      return failed("credentials", `${this.#program} answered without the gateway, so its spend is unknown: ${fix}`);
    }
    // pi ends its turn in good order when its request is refused.
    const refusal = this.#peer.transcript.endsWithReply ? undefined : gateway?.refusal();
    this.#output.report.closed = true;
    return refusal ?? this.#output.ending({ kind: "exited", code: 0 }, "");
  }
}

export function programsOf({ command = [] }: AgentSettings): string[] {
  return [...command.slice(0, 1).filter((name) => !isPinned(name)), ...(knownAgent(command)?.helpers ?? [])];
}

/** Bubblewrap shows only the first program's installation by itself. A container is lent them all. */
async function helpersOf({ settings, environment }: AgentCall): Promise<string[]> {
  if ((await sandboxKindOf(settings, environment)) === "container") return [];
  const paths: string[] = [];
  for (const name of knownAgent(settings.command)?.helpers ?? []) {
    const program = await findProgram(name, environment);
    if (program) paths.push(...(await installationOf(program, environment, privatePaths(environment))));
  }
  return paths;
}
