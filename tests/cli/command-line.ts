import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { packagePath } from "../../services/base/package-path.ts";
import { project } from "../launch/settings/project.ts";

export const MAIN = packagePath("dist", "services", "cli", "main.js");

/** Starts the built program with no key in its environment. `terminal` puts it under script(1). */
export function start(cwd, args, { env = {}, terminal = false } = {}) {
  const { PATH, HOME, HARNESS2_NATS_SERVER } = process.env;
  const words = [process.execPath, MAIN, ...args];
  const line = `stty cols 120 rows 40; exec ${words.map((word) => `'${word}'`).join(" ")}`;
  const [program, ...rest] = terminal ? ["script", "-qec", line, "/dev/null"] : words;
  const child = spawn(program, rest, { cwd, env: { PATH, HOME, HARNESS2_NATS_SERVER, TERM: "xterm", ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  return { child, output, ended: once(child, "close").then(([code]) => ({ code, ...output })) };
}

export function harness2(cwd, ...args) {
  return start(cwd, args).ended;
}

export async function json(cwd, ...args) {
  const { code, stdout, stderr } = await harness2(cwd, ...args, "--json");
  assert.is(code, 0, `${args.join(" ")} ended with ${code}: ${stderr}${stdout}`);
  return JSON.parse(stdout);
}

export function assertRefused({ code, stdout, stderr }, pattern) {
  assert.ok(/^harness2: \P{Cc}+\n$/u.test(stderr), `not one line: ${stderr}`);
  assert.ok(pattern.test(stderr), `${pattern} does not match: ${stderr}`);
  assert.equal([code, stdout], [1, ""]);
}

/** A scripted agent. It notes each call in the project, and obeys the files `hold` and `exit-code` there. */
const AGENT = String.raw`
cat > /dev/null
echo "$HARNESS2_ROLE $HARNESS2_TASK" >> "$1/calls"
while [ -e "$1/hold" ]; do sleep 0.1; done
[ -e "$1/exit-code" ] && exit "$(cat "$1/exit-code")"
echo '{"usd": 0.01}' > "$HARNESS2_USAGE_FILE"
case $HARNESS2_ROLE in
  solver) echo answer > output/answer.txt; echo Done ;;
  reflector) printf '<cue>Sums \033]0;title\007 \302\2332J</cue><lesson>Add twice.\033[2J</lesson><evidence>It held.</evidence>' ;;
  *) echo "Check the sum." >> context/harness/system.md; echo "<notes>Added a check.</notes>" ;;
esac
`;

export function scriptedProject(files = {}) {
  const directory = project({ "agent.sh": AGENT, "tasks/tax/a/task.md": "Add the figures." });
  const solver = { command: ["sh", "./agent.sh", directory], maxUsd: 0.01 };
  const settings = `sandbox: none\nretry: { attempts: 1 }\nagents:\n  solver: ${JSON.stringify(solver)}\n`;
  return project({ "harness2.yaml": settings, ...files }, directory);
}

export function callsIn(directory) {
  const path = join(directory, "calls");
  return existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : [];
}
