import { NO_SPEND } from "../../../events/agent.ts";
import type { Agent } from "../agent.ts";
import { failed } from "../ending.ts";
import { isInstalled, missingVariables } from "../process/environment.ts";
import { missingForSandbox } from "../sandbox/missing.ts";
import { findEndpoint } from "./endpoint.ts";

/** Our own tool loop on a provider's API. Checking its settings loads no SDK. */
export const builtinAgent: Agent = {
  async missing(settings, environment, signal) {
    const endpoint = findEndpoint(settings, environment);
    return [
      ...("problem" in endpoint ? [endpoint.problem] : []),
      ...missingVariables(settings, environment),
      ...((await isInstalled("bash", environment))
        ? []
        : ["the built-in agent needs bash: install it or add it to PATH"]),
      ...(await missingForSandbox(settings, environment, signal)),
    ];
  },

  programs: (_, role) => (role === "solver" ? [] : undefined),

  async run(call) {
    const endpoint = findEndpoint(call.settings, call.environment);
    if ("problem" in endpoint) return { ending: failed("credentials", endpoint.problem), reply: "", spend: NO_SPEND };
    const { runSession } = await import("./session.ts");
    return runSession(call, endpoint);
  },
};
