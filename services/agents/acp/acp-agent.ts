import type { AgentSettings } from "../../../events/agent.ts";
import type { Environment } from "../../base/environment.ts";
import { UserError } from "../../base/user-error.ts";
import { oneLine } from "../../base/wording.ts";
import type { Agent, AgentCall, AgentResult } from "../agent.ts";
import { FolderLender } from "../attempt-folders.ts";
import { missingForEndpoint } from "../builtin/endpoint.ts";
import { withModel } from "../cli/metered.ts";
import { isPinned, missingProgram } from "../command/users-command.ts";
import { missingVariables } from "../process/environment.ts";
import { missingForSandbox } from "../sandbox/missing.ts";
import { sandboxKindOf } from "../sandbox/open.ts";
import { knownAgent } from "./known-agents.ts";
import { AcpRun, programsOf } from "./run-acp.ts";

/** Any program that speaks the Agent Client Protocol on its stdin and stdout. */
export const acpAgent: Agent = {
  programs: programsOf,

  async missing(settings, environment, signal) {
    const advice = knownAgent(settings.command)?.installAdvice;
    // An image may have an agent of its own.
    const isImages = !advice && (await sandboxKindOf(settings, environment)) === "container";
    const absent = await Promise.all(
      (isImages ? [] : programsOf(settings)).map((name) => missingProgram(name, environment, advice)),
    );
    return [
      ...absent.flat().slice(0, 1),
      ...(settings.gateway === false ? [] : missingForEndpoint(settings, environment)),
      ...missingVariables(settings, environment),
      ...(await missingForSandbox(settings, environment, signal)),
    ];
  },

  async version(settings, environment) {
    // The project's files reach only a real call.
    if (settings.command?.some(isPinned)) return "not started: check --live does that";
    const known = knownAgent(settings.command);
    const { ending, reply } = await openOnce(settings, environment);
    if (ending.kind === "failed") throw new UserError(ending.message + (known ? `; ${known.installAdvice}` : ""));
    return known ? `${reply}, tested with ${known.testedVersion}` : reply;
  },

  run: (call) => withModel(call, (route) => new AcpRun(call, route).run(call.prompt)),
};

/** Opens a session as a call would, and replies with the agent's name. With no turns, the gateway lets nothing be spent. */
function openOnce(settings: AgentSettings, environment: Environment): Promise<AgentResult> {
  const lender = new FolderLender();
  const opening = lender.lend(({ root: _root, ...folders }) => {
    const call: AgentCall = {
      ...{ role: "selector", task: "check", mode: "base", label: "check", prompt: "", folders, environment },
      settings: { ...settings, maxTurns: 0 },
      signal: new AbortController().signal,
      record: async () => {},
    };
    return withModel(call, async (route) => {
      const run = new AcpRun(call, route);
      const result = await run.run(undefined);
      const info = run.session.agentInfo;
      return { ...result, reply: info ? oneLine(`${info.name} ${info.version}`) : "it names no version" };
    });
  });
  return opening.finally(() => lender.close());
}
