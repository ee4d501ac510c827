// WorkBuddy's verifier is a Python class that runs beside the container. bridge.py runs it, and this serves the bridge.
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import type { AgentCall } from "../../../../agents/agent.ts";
import { makeCallFolders } from "../../../../agents/call-folders.ts";
import { SandboxError } from "../../../../agents/container/engine.ts";
import { variablesOf } from "../../../../agents/container/task-sandbox.ts";
import { Excerpt } from "../../../../agents/process/excerpt.ts";
import { howItEnded } from "../../../../agents/process/process-ending.ts";
import { runProcess } from "../../../../agents/process/run-process.ts";
import { sandboxKindOf } from "../../../../agents/sandbox/open.ts";
import { workBuddyPython } from "../../../../agents/toolkit/workbuddy.ts";
import { writeFolder } from "../../../../base/blobs/folder.ts";
import { jsonIn } from "../../../../base/failures.ts";
import { messageOf } from "../../../../base/user-error.ts";
import { type Findings, type Inspection, PRINTED_FILE, TESTS_FOLDER } from "../verifier.ts";
import { download, exec, Request, writePacked } from "./requests.ts";
import { SCORE_FILE, scoreIn } from "./score.ts";

const BRIDGE = new URL("./bridge.py", import.meta.url);
const PRINTED = { headChars: 2 ** 19, tailChars: 2 ** 19 };
export const NO_TOOLKIT = 'this machine lacks WorkBuddy\'s verifier: run "harness2 setup wb --toolkit-only"';

/** A plugin is code from a download, and reads what an agent wrote. It is confined where this machine can do that. */
async function bridgeCall({ site, verifier, folder }: Inspection, signal: AbortSignal): Promise<AgentCall> {
  const root = `${folder}-bridge`;
  mkdirSync(root);
  const folders = makeCallFolders(root);
  const { environment } = site;
  const { env, hosts: allowHosts, timeoutSeconds } = verifier;
  const sandbox = (await sandboxKindOf({ sandbox: "auto" }, environment)) === "bubblewrap" ? "bubblewrap" : "none";
  return {
    ...{ role: "solver", task: "verifier", mode: "base", label: "verifier", prompt: "", folders, environment, signal },
    settings: { kind: "command", sandbox, env, allowHosts, timeoutSeconds, maxTurns: 1 },
    record: async () => {},
  };
}

export async function runWorkBuddy(inspection: Inspection): Promise<Findings> {
  const { site, sandbox, verifier, grading, folder } = inspection;
  const python = workBuddyPython(site.environment);
  if (!python) return { problem: NO_TOOLKIT };
  const broken = new AbortController();
  const call = await bridgeCall(inspection, AbortSignal.any([site.signal, broken.signal]));
  const [dataset, script] = [join(call.folders.workspace, "dataset"), join(call.folders.files, "bridge.py")];
  copyFileSync(BRIDGE, script);
  await writeFolder(grading, verifier.files, dataset);
  // A plugin adds its tests to whatever is there.
  await sandbox.container.link.ask("replace", { to: TESTS_FOLDER });

  const printed = new Excerpt(PRINTED);
  let rewards: Record<string, number> | undefined;
  async function serve(request: Request): Promise<object | undefined> {
    if (request.op === "exec") {
      const answer = await exec(inspection, request);
      printed.add(answer.printed);
      return answer;
    }
    if (request.op === "download") {
      const { leftOut = [], ...answer } = await download(inspection, request, call.folders.files);
      for (const line of leftOut) printed.add(`Not copied: ${line}\n`);
      return answer;
    }
    if (request.op === "upload")
      await sandbox.container.addFiles(request.folder, async (into) => writePacked(request.files, into));
    else if (request.op === "keep") writePacked(request.files, folder);
    else rewards = request.rewards;
    return undefined;
  }

  const [answers, requests] = [new PassThrough(), new PassThrough()];
  const send = (message: object) => answers.write(`${JSON.stringify(message)}\n`);
  createInterface({ input: requests }).on("line", async (line) => {
    const { data: request } = Request.safeParse(jsonIn(line));
    if (!request) return broken.abort(new Error("it asked for something that is not understood"));
    try {
      send({ id: request.id, ...(await serve(request)) });
    } catch (error) {
      // WorkBuddy scores a command that fails as 0, which a container that is gone has not earned.
      if (error instanceof SandboxError) broken.abort(error);
      else send({ id: request.id, error: messageOf(error) });
    }
  });
  send({ dataset, user: verifier.user, variables: variablesOf(verifier, site.environment) });
  const end = await runProcess(call, {
    command: [python, "-I", "-X", "utf8", script],
    input: answers,
    timeoutSeconds: verifier.timeoutSeconds,
    onStdout: (text) => void requests.write(text),
    onStderr: (text) => printed.add(text),
  });
  writeFileSync(join(folder, PRINTED_FILE), printed.text);
  broken.signal.throwIfAborted();
  if (!rewards) return { problem: `the verifier ${howItEnded(end, verifier.timeoutSeconds)}` };
  const file = join(folder, SCORE_FILE);
  const reward = existsSync(file) ? scoreIn(jsonIn(readFileSync(file, "utf8"))) : undefined;
  return reward === undefined
    ? { problem: `the verifier left no score in ${SCORE_FILE}` }
    : { rewards: { ...rewards, reward } };
}
