import type { AgentSettings } from "../../events/agent.ts";
import { refusal } from "../base/refusal.ts";

/** A budget reserves each call's maximum, and the built-in agent needs a price to know when it is there. */
export function checkPriced(agents: Record<string, AgentSettings>): void {
  for (const [name, { kind, model, maxUsd, price }] of Object.entries(agents)) {
    if (maxUsd === undefined) {
      throw refusal(`agents.${name}`, "a budget needs the most that one call may spend; set maxUsd in the settings");
    }
    if (kind !== "command" && !price) {
      throw refusal(`agents.${name}`, `a budget needs a price; add "${model}: { input: …, output: … }" under prices`);
    }
  }
}
