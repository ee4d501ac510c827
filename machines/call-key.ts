import type { AgentSettings } from "../events/agent.ts";
import type { Brief } from "../events/briefs.ts";
import type { Reads } from "../events/call-events.ts";
import { type Digest, digestOf } from "../events/digest.ts";
import { METHOD_VERSION } from "../events/refine/terms.ts";

const SHORT_DIGEST_CHARS = 16;
const LOOPBACK_PORT = /^(https?:\/\/(?:127\.0\.0\.1|localhost|\[::1\])):\d+/;

/**
 * The settings that shape an agent's answers. Limits, prices and where the key is kept do not,
 * and nor do the sandbox, the paths mounted in it, or the port that a local model server happened to get.
 */
export function agentDigest(agent: AgentSettings): Digest {
  const { timeoutSeconds: _t, maxTurns: _n, maxUsd: _u, price: _p, apiKeyEnv: _k, ...rest } = agent;
  const { sandbox: _s, mounts: _m, gateway: _g, ...shaping } = rest;
  return digestOf({ ...shaping, env: agent.env.toSorted(), baseUrl: agent.baseUrl?.replace(LOOPBACK_PORT, "$1") });
}

/** Calls with equal keys read the same things. The label is in the key, or k samples would collapse into one. */
export function keyOf(brief: Brief, agent: Digest): { key: Digest; reads: Reads } {
  const { prompt, task, harness, library, ...evidence } = { harness: null, library: null, ...brief };
  const parts = {
    prompt: prompt.template,
    request: task.request,
    input: task.input,
    agent,
    harness: harness ?? "",
    library: library ?? "",
    evidence: digestOf(evidence),
  };
  const short = Object.entries(parts).map(([part, digest]) => [part, digest.slice(0, SHORT_DIGEST_CHARS)]);
  return {
    key: digestOf([METHOD_VERSION, task.id, task.domain, parts]),
    reads: { ...(Object.fromEntries(short) as typeof parts), promptName: prompt.name },
  };
}
