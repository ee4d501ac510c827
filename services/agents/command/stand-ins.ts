// Solvers that call no model. They prove a set of Harbor tasks before any spend: the oracle must score 1, and nop 0.
import { NO_SPEND } from "../../../events/agent.ts";
import type { Agent } from "../agent.ts";
import { unpaid } from "../ending.ts";
import { missingForSandbox } from "../sandbox/missing.ts";
import { commandAgent } from "./command-agent.ts";

export const SOLUTION_FOLDER = "/solution";
/** As in Harbor, the verifier decides, however the script ended. */
const SOLVE = `${SOLUTION_FOLDER}/solve.sh 2>&1 </dev/null
echo "The solution exited with code $?."`;

export const oracleAgent: Agent = {
  missing: missingForSandbox,
  async run(call) {
    const result = await commandAgent.run({
      ...call,
      settings: { ...call.settings, command: ["/bin/sh", "-c", SOLVE] },
    });
    return { ...result, spend: NO_SPEND };
  },
};

export const nopAgent: Agent = {
  missing: async (settings, environment) => (settings.verifies ? missingForSandbox(settings, environment) : []),
  async run(call) {
    await call.record({ type: "note", text: "This agent does nothing." });
    return unpaid({ kind: "finished" });
  },
};
