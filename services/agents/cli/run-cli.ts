import { mkdir, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { NO_SPEND } from "../../../events/agent.ts";
import { messageOf } from "../../base/user-error.ts";
import type { AgentCall, AgentResult, Ending } from "../agent.ts";
import { failed, INTERRUPTED, unpaid } from "../ending.ts";
import { findProgram } from "../process/environment.ts";
import { mountSource } from "../sandbox/private-paths.ts";
import { writeTexts } from "../write-texts.ts";
import type { Adapter, CliInvocation } from "./adapter.ts";
import { CliOutput } from "./cli-output.ts";
import { readHookNotes } from "./hook-runner.ts";
import { type ModelRoute, meteredEnding, runMetered, setupOf } from "./metered.ts";
import { guidanceFor } from "./native-harness.ts";
import { markBounds } from "./project.ts";
import { mountedSignIn } from "./sign-in.ts";

export async function runCli(call: AgentCall, adapter: Adapter, route: ModelRoute): Promise<AgentResult> {
  const { args, variables } = await furnishHome(call, adapter, route);
  const tool = adapter.needs && (await findProgram(adapter.needs.program, call.environment));
  const output = new CliOutput(adapter, call);

  async function converse(): Promise<Ending> {
    const { end, stderr } = await runMetered(call, route, {
      command: [adapter.program, ...args],
      input: call.prompt,
      variables,
      mounts: tool ? [tool] : [],
      onStdout: (text) => output.add(text),
    }).finally(() => output.end());
    for (const text of await readHookNotes(call.folders)) await call.record({ type: "note", text });
    return meteredEnding(call, route, output.ending(end, stderr));
  }

  if (call.signal.aborted) return unpaid(INTERRUPTED);
  const ending = await converse().catch((error: unknown) => failed("error", messageOf(error)));
  return { ending, reply: output.report.reply, spend: route.gateway ? NO_SPEND : output.spend(call.settings.price) };
}

async function furnishHome(call: AgentCall, adapter: Adapter, route: ModelRoute): Promise<CliInvocation> {
  const setup = setupOf(call, route);
  if (call.project) await markBounds(call);
  const invocation = call.project
    ? await adapter.invokeInProject(setup)
    : adapter.invoke(setup, await guidanceFor(call));
  await writeTexts(call.folders.home, invocation.files);
  const signIn = !route.gateway && mountedSignIn(adapter, call.settings);
  // The sandbox itself shows a mount from the user's home at the same place in the call's.
  const inPlace = call.settings.sandbox !== "none" && signIn === `~/${adapter.signInFile}`;
  if (signIn && !inPlace) {
    const link = join(call.folders.home, adapter.signInFile);
    await mkdir(dirname(link), { recursive: true });
    await symlink(mountSource(signIn, call.environment), link);
  }
  return invocation;
}
