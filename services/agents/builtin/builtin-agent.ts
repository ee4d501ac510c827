import type { Agent } from "../agent.ts";
import { failed, unpaid } from "../ending.ts";
import { isInstalled, missingVariables } from "../process/environment.ts";
import { missingForSandbox } from "../sandbox/missing.ts";
import { findEndpoint, missingForEndpoint } from "./endpoint.ts";

/** Our own tool loop on a provider's API. Checking its settings loads no SDK. */
export const builtinAgent: Agent = {
  async missing(settings, environment, signal) {
    return [
      ...missingForEndpoint(settings, environment),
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
    if ("problem" in endpoint) return unpaid(failed("credentials", endpoint.problem));
    const { runSession } = await import("./session.ts");
    return runSession(call, endpoint);
  },
};
