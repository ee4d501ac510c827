// What the benchmark runs. Its agents are stand-ins that wait and leave the least that counts as a result.
import { createHash } from "node:crypto";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const INPUT_BYTES = 4096;
const FREE = { usd: 0, unknown: false, inputTokens: 0, outputTokens: 0 };

export const numbered = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}${index + 1}`);

/** Task ids by domain, in stream order. */
export function domainsOf({ tasks, domains }) {
  const padded = (number) => String(number).padStart(5, "0");
  const byDomain = Array.from({ length: domains }, () => []);
  for (let task = 0; task < tasks; task++) byDomain[task % domains].push(`d${padded(task % domains)}/t${padded(task)}`);
  return byDomain;
}

/** The calls of one task in parallel mode, phase by phase. A call is known by its task, role and label. */
export function phasesOf(task, k, { thrifty = false } = {}) {
  const calls = (role, labels) => labels.map((label) => ({ task, role, label }));
  const proposals = [...numbered("inv", k), ...numbered("dom", k)];
  return {
    bases: calls("solver", numbered("base", k)),
    ...(thrifty && { triage: calls("selector", ["triage"]) }),
    proposals: calls("proposer", proposals),
    probes: calls("solver", proposals),
    compositions: calls("composer", numbered("agg", k)),
    finals: calls("solver", numbered("agg", k)),
    selection: calls("selector", k > 1 ? ["select"] : []),
    reflection: calls("reflector", ["reflect"]),
  };
}

/** Log-normal with the median `ms`, and fixed by the seed and the call. */
export function durationOf({ task, role, label }, { ms = 0, sigma = 0, seed = 0 }) {
  const bytes = createHash("sha256").update(`${seed} ${task} ${role} ${label}`).digest();
  const [u, v] = [0, 4].map((at) => (bytes.readUInt32BE(at) + 0.5) / 2 ** 32);
  return ms * Math.exp(sigma * Math.sqrt(-2 * Math.log(u)) * Math.cos(2 * Math.PI * v));
}

export function writeProject(directory, workload) {
  const write = (path, text) => {
    mkdirSync(join(directory, path, ".."), { recursive: true });
    writeFileSync(join(directory, path), text);
  };
  write(
    "harness2.yaml",
    `k: ${workload.k}\nharness: harness\nsandbox: none\nagents:\n  solver: { command: [stand-in] }\n`,
  );
  write("harness/system.md", "Work carefully.\n");
  for (const id of domainsOf(workload).flat()) {
    write(`tasks/${id}/task.md`, `Sum up ${id}.\n`);
    write(`tasks/${id}/input/data.txt`, `${id}\n`.padEnd(INPUT_BYTES, "."));
  }
}

const EDITORS = ["proposer", "composer"];
const REPLIES = {
  selector: () => "<why>It is whole.</why><choice>A</choice>",
  reflector: (name) => `<cue>A sum.</cue><lesson>${name}</lesson><evidence>The probes.</evidence>`,
};

/** Every result differs from every other, so that no store can share them. */
export function standIn(times) {
  return {
    missing: async () => [],
    async run(call) {
      const { task, role, label, folders, record } = call;
      const name = `${task} ${label} ${role}`;
      if (times.ms) await sleep(durationOf(call, times));
      if (role === "solver") writeFileSync(join(folders.workspace, "output/answer.txt"), name);
      else if (EDITORS.includes(role))
        appendFileSync(join(folders.workspace, "context/harness/memory.md"), `${name}\n`);
      await record({ type: "text", text: name });
      return { ending: { kind: "finished" }, reply: REPLIES[role]?.(name) ?? `<notes>${name}</notes>`, spend: FREE };
    },
  };
}
