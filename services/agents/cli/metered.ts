import type { AgentCall, AgentResult, Ending } from "../agent.ts";
import { findEndpoint } from "../builtin/endpoint.ts";
import { failed, INTERRUPTED, unpaid } from "../ending.ts";
import { type Gateway, openGateway } from "../gateway/gateway.ts";
import { Excerpt } from "../process/excerpt.ts";
import { type ProcessEnd, type ProcessRequest, runProcess } from "../process/run-process.ts";
import { type ModelName, parseModel } from "../providers.ts";
import type { CliSetup } from "./adapter.ts";
import { directRoute } from "./sign-in.ts";

const STDERR_TAIL_CHARS = 600;

export interface ModelRoute {
  model: ModelName;
  /** Undefined when the program signs in by itself. */
  gateway: Gateway | undefined;
}

export interface MeteredRequest extends Pick<ProcessRequest, "command" | "input" | "variables" | "lent" | "onStdout"> {
  /** What it must be able to read, beyond the settings' `mounts`. */
  mounts: string[];
  /** Ends a program that would wait for more. It then counts as having exited with 0. */
  done?: AbortSignal;
}

/** Opens the way to the model for `use`. With a gateway the spend is what that measured, and `use` can only mark it unknown. */
export async function withModel(
  call: AgentCall,
  use: (route: ModelRoute) => Promise<AgentResult>,
): Promise<AgentResult> {
  const model = parseModel(call.settings.model ?? "");
  if (model && call.settings.gateway === false) return use({ model, gateway: undefined });
  const endpoint = findEndpoint(call.settings, call.environment);
  if ("problem" in endpoint) return unpaid(failed("credentials", endpoint.problem));
  const gateway = await openGateway(call, endpoint);
  const result = await use({ model: endpoint, gateway }).finally(() => gateway.close());
  const spend = gateway.spend();
  return { ...result, spend: { ...spend, unknown: spend.unknown || result.spend.unknown } };
}

export function setupOf(call: AgentCall, { model, gateway }: ModelRoute): CliSetup {
  return { call, model, baseUrl: gateway?.baseUrl ?? call.settings.baseUrl, key: gateway?.key };
}

/** Runs the program with the way to its model open, for as long as the gateway lets it. */
export async function runMetered(
  call: AgentCall,
  { model, gateway }: ModelRoute,
  { mounts, done, ...request }: MeteredRequest,
): Promise<{ end: ProcessEnd; stderr: string }> {
  const { settings } = call;
  const { hosts, ports } = gateway
    ? { hosts: [], ports: [gateway.port] }
    : directRoute(model.provider, settings.baseUrl);
  const signal = AbortSignal.any([gateway?.signal ?? call.signal, ...(done ? [done] : [])]);
  const confined: AgentCall = {
    ...call,
    signal,
    settings: {
      ...settings,
      mounts: [...(settings.mounts ?? []), ...mounts],
      allowHosts: [...(settings.allowHosts ?? []), ...hosts],
    },
  };
  const stderr = new Excerpt({ headChars: 0, tailChars: STDERR_TAIL_CHARS });
  let end = await runProcess(confined, {
    ...request,
    ports,
    // The gateway keeps the call's clock, which leaves out time lost to the provider or the budget.
    timeoutSeconds: gateway ? undefined : settings.timeoutSeconds,
    onStderr: (text) => stderr.add(text),
  });
  if (end.kind === "aborted" && !call.signal.aborted) {
    if (done?.aborted && signal.reason === done.reason) end = { kind: "exited", code: 0 };
    else if (gateway?.signal.aborted) end = { kind: "timed-out" };
  }
  return { end, stderr: stderr.text.trim() };
}

/** `own` is the ending by the program's own account. */
export function meteredEnding(call: AgentCall, { gateway }: ModelRoute, own: Ending): Ending {
  if (own.kind === "failed" && call.signal.aborted) return INTERRUPTED;
  // A CLI may exit cleanly with half its work once the gateway has cut it off, and it only paraphrases a refusal.
  return gateway?.ending() ?? (own.kind === "failed" ? gateway?.refusal() : undefined) ?? own;
}
