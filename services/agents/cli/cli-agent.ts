import type { AgentSettings } from "../../../events/agent.ts";
import type { Environment } from "../../base/environment.ts";
import { messageOf, UserError } from "../../base/user-error.ts";
import type { Agent } from "../agent.ts";
import { missingForEndpoint } from "../builtin/endpoint.ts";
import { failed } from "../ending.ts";
import { isInstalled, missingVariables } from "../process/environment.ts";
import { missingForSandbox } from "../sandbox/missing.ts";
import type { Adapter } from "./adapter.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import type { CliKind } from "./kinds.ts";
import { withModel } from "./metered.ts";
import { opencode } from "./opencode.ts";
import { runCli } from "./run-cli.ts";
import { coveringMounts, mountedSignIn } from "./sign-in.ts";
import { cliVersion, installAdvice } from "./version.ts";

const ADAPTERS: Record<CliKind, Adapter> = { opencode, codex, "claude-code": claudeCode };

/** The user's own install of a coding agent. */
export function cliAgent(kind: CliKind): Agent {
  const adapter = ADAPTERS[kind];
  return {
    async missing(settings, environment, signal) {
      return [
        ...((await isInstalled(adapter.program, environment))
          ? []
          : [`${adapter.program} is not on PATH: ${installAdvice(adapter)}`]),
        ...(await missingTool(adapter, environment)),
        ...missingSignIn(adapter, settings, environment),
        ...missingVariables(settings, environment),
        ...coveringMounts(adapter, settings),
        ...(await missingForSandbox(settings, environment, signal)),
      ];
    },

    programs: () => [adapter.program, ...(adapter.needs ? [adapter.needs.program] : [])],

    async version(settings, environment) {
      const found = await cliVersion(adapter.program, settings, environment).catch((error: unknown) => {
        const { message } = failed("error", messageOf(error));
        throw new UserError(`${adapter.program} does not start (${message}): ${installAdvice(adapter)}`);
      });
      return `version ${found}, tested with ${adapter.testedVersion}`;
    },

    run: (call) => withModel(call, (route) => runCli(call, adapter, route)),
  };
}

async function missingTool({ program, needs }: Adapter, environment: Environment): Promise<string[]> {
  if (!needs || (await isInstalled(needs.program, environment))) return [];
  return [`${program} needs ${needs.program} to search and to load skills: install the package ${needs.packageName}`];
}

function missingSignIn(adapter: Adapter, settings: AgentSettings, environment: Environment): string[] {
  if (settings.gateway !== false) return missingForEndpoint(settings, environment);
  if (settings.baseUrl || settings.env.length > 0 || mountedSignIn(adapter, settings)) return [];
  const fix = `sign in and add ~/${adapter.signInFile} to mounts, or name a token's variable in env`;
  return [`with gateway: false, ${adapter.program} has no sign-in: ${fix}`];
}
