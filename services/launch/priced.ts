import { type AgentSettings, callsNoModel, NO_AGENT } from "../../events/agent.ts";
import { refusal } from "../base/refusal.ts";

/** A budget must know what a call may cost: by its `maxUsd`, or by metering each request at the model's price. */
export function checkPriced(agents: Record<string, AgentSettings>): void {
  for (const [name, { kind, model, maxUsd, price, gateway }] of Object.entries(agents)) {
    if (kind === NO_AGENT || callsNoModel(kind)) continue;
    const refuse = (problem: string) => refusal(`agents.${name}`, problem);
    if (gateway === false) throw refuse('a budget needs the gateway to meter its requests; remove "gateway: false"');
    if (kind === "command" && maxUsd === undefined) {
      throw refuse("a budget needs the most that one call may spend; set maxUsd in the settings");
    }
    if (kind !== "command" && !price) {
      throw refuse(`a budget needs a price; add "${model}: { input: …, output: … }" under prices`);
    }
  }
}
