import { type AgentSettings, callsNoModel, confinementOf } from "../../events/agent.ts";
import { digestOf } from "../../events/digest.ts";
import { AgentName } from "../../events/refine/terms.ts";
import { MemoryBlobs } from "../base/blobs/memory-blobs.ts";
import { UserError } from "../base/user-error.ts";
import { counted } from "../base/wording.ts";
import type { PreparedLaunch } from "../launch/refine/prepare.ts";
import type { RunOptions } from "../launch/settings/settings.ts";
import type { Job } from "../roles/job.ts";
import { jobFor } from "../roles/jobs.ts";
import { serverVersion } from "../store/connection.ts";
import { checkHarness } from "./check-harness.ts";
import { checkNeeds } from "./check-needs.ts";
import { checkTaskContainer, confinementText } from "./check-sandbox.ts";
import { lookAtEndNeeds } from "./end-needs.ts";
import { type Finding, finding } from "./finding.ts";
import { gradingFindings } from "./grading-findings.ts";
import { prepare } from "./launching.ts";
import { checkLive, tinyBrief } from "./live-check.ts";
import type { Session } from "./session.ts";

export type { Finding };

function describe({ kind, model, command }: AgentSettings): string {
  if (kind === "acp") return `${kind} ${command?.join(" ")} on ${model}`;
  return `${kind} ${command?.join(" ") ?? model ?? ""}`.trim();
}

async function checkAgents(
  session: Session,
  options: RunOptions,
  prepared: PreparedLaunch,
  live: boolean,
): Promise<Finding[]> {
  const { environment } = session.location;
  const blobs = new MemoryBlobs();
  const jobBlobs = { own: blobs, main: blobs };
  const pins = await prepared.pinWithoutTasks(blobs);
  const calls = new Map<string, Promise<string>>();
  const versions = new Map<string, Promise<string> | undefined>();

  /** Agents with the same `callKey` share one call. */
  async function look(settings: AgentSettings, callKey: string, jobOf: (limited: AgentSettings) => Promise<Job>) {
    const agent = await session.agentOf(settings.kind);
    const problems = await agent.missing(settings, environment);
    if (problems.length > 0) throw new UserError(problems.join("; "));
    // A trial has no task, and so no task's image.
    const tried = (each: AgentSettings): AgentSettings =>
      each.verifies ? { ...each, ...confinementOf(pins.agents.selector) } : each;
    const program = JSON.stringify([settings.kind, settings.command, settings.variables, settings.homeFiles]);
    if (!versions.has(program)) versions.set(program, agent.version?.(tried(settings), environment));
    const version = await versions.get(program);
    if (live && !callsNoModel(settings.kind) && !calls.has(callKey))
      calls.set(callKey, checkLive(session, tried(settings), jobOf));
    const confined =
      callsNoModel(settings.kind) && !settings.verifies ? "" : `, ${await confinementText(settings, environment)}`;
    return describe(settings) + (version ? ` (${version})` : "") + confined + ((await calls.get(callKey)) ?? "");
  }

  const findings = AgentName.options.map((name) => {
    const jobOf = async (limited: AgentSettings) => jobFor(await tinyBrief(blobs, name, pins), limited, jobBlobs);
    return finding(name, () => look(pins.agents[name], digestOf(pins.agents[name]), jobOf));
  });
  const grading = gradingFindings(session, options, prepared, pins, (judge, jobOf) => look(judge, "judge", jobOf));
  return (await Promise.all([...findings, grading])).flat();
}

/** All that a run needs, found out with no spend but for the tiny calls that `live` asks for. */
export async function check(session: Session, options: RunOptions, live: boolean): Promise<Finding[]> {
  const findings: Finding[] = [];
  const project = await finding("settings and tasks", async () => {
    const [settings, prepared] = await prepare(session, options);
    findings.push(...(await checkAgents(session, options, prepared, live)));
    findings.push(...(await (prepared.agents.solver.verifies ? checkTaskContainer : checkNeeds)(session, prepared)));
    findings.push(...(await checkHarness(session, prepared, settings)));
    findings.push(await finding("results", () => lookAtEndNeeds(session, prepared, settings)));
    const leftOut = settings.ablate.map((part) => `, no ${part}`).join("");
    return `${counted(prepared.stream.length, "task")}, k=${settings.k}, ${settings.modes.join(" and ")}${leftOut}${settings.thrifty ? ", thrifty" : ""}`;
  });
  const server = await finding("server", async () => `nats-server ${serverVersion(await session.store())}`);
  return [project, ...findings, server];
}
