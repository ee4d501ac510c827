// A real process for every call, whose answers a test scripts. It shows wiring, never a gain.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { until } from "./wait.ts";

/** Hands the call to the test's own process, and prints and exits as it is told. */
export const AGENT_PROGRAM = `#!/usr/bin/env bash
cat > "$TMPDIR/prompt"
exec 3<>"/dev/tcp/\${SCRIPT_ADDRESS/://}"
printf '%s\\t' "$HARNESS2_ROLE" "$HARNESS2_TASK" "$HARNESS2_MODE" "$HARNESS2_LABEL" "$PWD" "$TMPDIR" "$HARNESS2_USAGE_FILE" $$ >&3
echo >&3
read -r code <&3 || exit 9
cat <&3
exit "$code"
`;

export function filesIn(folder: string): Record<string, string> {
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }).sort() : [];
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

export const hash = (...read) => createHash("sha256").update(JSON.stringify(read)).digest("hex").slice(0, 12);

/** A deterministic agent whose every answer depends on all that it was shown, as a model's would. */
export function usual(call) {
  const { role, label, workspace, prompt } = call;
  const files = filesIn(workspace);
  const seen = hash(prompt, files, label);
  if (role === "solver") {
    writeFileSync(join(workspace, "output/answer.txt"), `answer ${seen}\n`);
    return { reply: `worked out ${seen}\n` };
  }
  if (role === "selector") {
    const ids = Object.keys(files).flatMap((path) => /^context\/candidates\/(\w+)\.md$/.exec(path)?.[1] ?? []);
    return { reply: `<why>reason ${seen}</why><choice>${ids.at(-1)}</choice>` };
  }
  if (role === "reflector") {
    // The selector's reason is left out: a repeated selection keeps its first one.
    const lesson = hash(prompt, { ...files, "context/adoption.json": "" });
    return { reply: `<cue>a sum</cue><lesson>lesson ${lesson}</lesson><evidence>the probes</evidence>` };
  }
  appendFileSync(join(workspace, "context/harness/memory.md"), `${label} noted ${seen}\n`);
  return { reply: `<notes>notes ${seen}</notes>` };
}

/** `script` may return `{ reply, exit, usd }`, or nothing for the usual answer. It may take as long as it likes. */
export async function startScriptedAgent(host = "127.0.0.1") {
  const agent = { address: "", calls: [], running: new Set(), script: (_call) => undefined, usd: undefined };
  const server = createServer(async (socket) => {
    socket.on("error", () => {}).unref();
    const [line] = await once(
      createInterface(socket).on("error", () => {}),
      "line",
    ).catch(() => []);
    if (!line) return;
    const [role, task, mode, label, workspace, tmp, usageFile, pid] = line.split("\t");
    const gone = new Promise((resolve) => socket.once("close", resolve));
    const call = {
      role,
      task,
      mode,
      label,
      workspace,
      pid: Number(pid),
      gone,
      name: `${task} ${mode}/${label} ${role}`,
    };
    agent.calls.push(call);
    agent.running.add(call);
    try {
      call.prompt = readFileSync(join(tmp, "prompt"), "utf8");
      const { reply = "", exit = 0, usd = agent.usd } = (await agent.script(call)) ?? usual(call);
      if (usd !== undefined) writeFileSync(usageFile, JSON.stringify({ usd }));
      socket.end(`${exit}\n${reply}`);
    } catch (error) {
      // The workspace goes when its call is stopped.
      if (error.code !== "ENOENT") throw error;
      socket.destroy();
    } finally {
      agent.running.delete(call);
    }
  });
  await once(server.listen(0, host).unref(), "listening");
  agent.address = `${host}:${server.address().port}`;
  return agent;
}

/** Waits until the processes of these calls have ended. Their sockets alone do not keep a test alive. */
export async function allGone(calls): Promise<void> {
  const left = new Set(calls);
  for (const call of calls) call.gone.then(() => left.delete(call));
  await until(() => left.size === 0, "the agents' processes to end");
}

export function countByRole(calls): Record<string, number> {
  const counts = {};
  for (const { role } of calls) counts[role] = (counts[role] ?? 0) + 1;
  return counts;
}
