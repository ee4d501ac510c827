import { mkdir, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { NO_SPEND } from "../../../events/agent.ts";
import { messageOf } from "../../base/user-error.ts";
import type { AgentCall, AgentResult, Ending } from "../agent.ts";
import { failed, INTERRUPTED } from "../ending.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { findProgram } from "../process/environment.ts";
import { Excerpt } from "../process/excerpt.ts";
import { endingWithoutExit } from "../process/process-ending.ts";
import { type ProcessEnd, runProcess } from "../process/run-process.ts";
import type { ModelName } from "../providers.ts";
import { mountSource } from "../sandbox/private-paths.ts";
import type { Adapter, CliInvocation } from "./adapter.ts";
import { CliOutput } from "./cli-output.ts";
import { readHookNotes } from "./hook-runner.ts";
import { guidanceFor } from "./native-harness.ts";
import { directRoute, mountedSignIn } from "./sign-in.ts";

const STDERR_TAIL_CHARS = 600;

export interface CliRun {
  adapter: Adapter;
  model: ModelName;
  /** Undefined when the CLI signs in by itself. */
  gateway: Gateway | undefined;
}

export async function runCli(call: AgentCall, run: CliRun): Promise<AgentResult> {
  const { adapter, model, gateway } = run;
  const { settings } = call;
  const { args, variables } = await furnishHome(call, run);
  const { hosts, ports } = gateway
    ? { hosts: [], ports: [gateway.port] }
    : directRoute(model.provider, settings.baseUrl);
  const tool = adapter.needs && (await findProgram(adapter.needs.program, call.environment));
  const confined: AgentCall = {
    ...call,
    signal: gateway ? AbortSignal.any([call.signal, gateway.signal]) : call.signal,
    settings: {
      ...settings,
      mounts: [...(settings.mounts ?? []), ...(tool ? [tool] : [])],
      allowHosts: [...(settings.allowHosts ?? []), ...hosts],
    },
  };
  const output = new CliOutput(adapter, call);
  const stderr = new Excerpt({ headChars: 0, tailChars: STDERR_TAIL_CHARS });

  async function converse(): Promise<Ending> {
    const end = await runProcess(confined, {
      command: [adapter.program, ...args],
      input: call.prompt,
      variables,
      ports,
      timeoutSeconds: settings.timeoutSeconds,
      onStdout: (text) => output.add(text),
      onStderr: (text) => stderr.add(text),
    });
    await output.add("\n");
    for (const text of await readHookNotes(call.folders)) await call.record({ type: "note", text });
    const own = endingOf(end, adapter.program, output, stderr.text.trim());
    if (own.kind !== "failed") return own;
    // The gateway's account of a failure wins: it saw the provider's answer, which the CLI only paraphrases.
    return call.signal.aborted ? INTERRUPTED : (gateway?.ending() ?? own);
  }

  if (call.signal.aborted) return { ending: INTERRUPTED, reply: "", spend: NO_SPEND };
  const ending = await converse().catch((error: unknown) => failed("error", messageOf(error)));
  return { ending, reply: output.report.reply, spend: output.spend(settings.price) };
}

async function furnishHome(call: AgentCall, { adapter, model, gateway }: CliRun): Promise<CliInvocation> {
  const baseUrl = gateway?.baseUrl ?? call.settings.baseUrl;
  const invocation = adapter.invoke({ call, model, baseUrl, key: gateway?.key, ...(await guidanceFor(call)) });
  const place = async (path: string) => {
    await mkdir(dirname(join(call.folders.home, path)), { recursive: true });
    return join(call.folders.home, path);
  };
  for (const [path, text] of Object.entries(invocation.files)) await writeFile(await place(path), text);
  const signIn = !gateway && mountedSignIn(adapter, call.settings);
  // The sandbox itself shows a mount from the user's home at the same place in the call's.
  const inPlace = call.settings.sandbox !== "none" && signIn === `~/${adapter.signInFile}`;
  if (signIn && !inPlace) await symlink(mountSource(signIn, call.environment), await place(adapter.signInFile));
  return invocation;
}

function endingOf(end: ProcessEnd, program: string, output: CliOutput, stderr: string): Ending {
  return end.kind === "exited" ? output.ending(end.code, stderr) : endingWithoutExit(end, program, stderr);
}
