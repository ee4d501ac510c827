import type { AgentSettings } from "../events/agent.ts";
import { type Digest, digestOf } from "../events/digest.ts";
import type { MethodId } from "../events/launch.ts";
import { AGENT_OF_ROLE, type WorkRole } from "../events/role.ts";
import { type PinnedTask, sourceDigest } from "../events/task.ts";
import type { PassInputs } from "../events/task-events.ts";
import type { CallKey } from "./charts.ts";

export const SHORT_DIGEST_CHARS = 16;
const LOOPBACK_PORT = /^(https?:\/\/(?:127\.0\.0\.1|localhost|\[::1\])):\d+/;

/** Limits, prices, where the key is kept and what surrounds the agent's processes. */
const NOT_SHAPING: string[] = [
  ...["timeoutSeconds", "idleSeconds", "maxTurns", "maxUsd", "contextWindow", "price", "apiKeyEnv"],
  ...["sandbox", "caps", "verifies", "mounts", "toolkit", "needs", "gateway"],
];

/** The settings that shape an agent's answers. The port that a local model server happened to get is not one. */
export function agentDigest(agent: AgentSettings): Digest {
  const shaping = Object.fromEntries(Object.entries(agent).filter(([name]) => !NOT_SHAPING.includes(name)));
  return digestOf({ ...shaping, env: agent.env.toSorted(), baseUrl: agent.baseUrl?.replace(LOOPBACK_PORT, "$1") });
}

interface KeyedBrief {
  role: WorkRole;
  task: PinnedTask;
  prompt: { name: string; template: Digest };
  harness?: Digest;
  library?: Digest | null;
}

/** Calls with equal keys read the same things. The label is in the key, or k samples would collapse into one. */
export function keyOfBrief({ version }: MethodId, brief: KeyedBrief, { agents }: PassInputs): CallKey {
  const agent = agents[AGENT_OF_ROLE[brief.role]] ?? "";
  const { prompt, task, harness, library, ...evidence } = { harness: null, library: null, ...brief };
  const parts = {
    prompt: prompt.template,
    request: task.request,
    input: sourceDigest(task),
    agent,
    harness: harness ?? "",
    library: library ?? "",
    evidence: digestOf(evidence),
  };
  const short = Object.entries(parts).map(([part, digest]) => [part, digest.slice(0, SHORT_DIGEST_CHARS)]);
  return {
    key: digestOf([version, task.id, task.domain, parts]),
    reads: { ...(Object.fromEntries(short) as typeof parts), promptName: prompt.name },
  };
}
