// A stored trajectory's steps as ATIF's, with each subagent's in a trajectory of its own.
import { z } from "zod";
import type { Step } from "../../../events/trajectory.ts";
import { jsonIn } from "../../base/failures.ts";
import { ATIF_VERSION, type AtifResult, type AtifStep, type AtifTrajectory, UNKNOWN_VERSION } from "./format.ts";

/** The tools by which the built-in agent, Claude Code and Codex start a subagent. */
const DELEGATING_TOOLS = ["delegate", "Agent", "Task", "spawn_agent"];
/** What Codex's steps call a subagent that has no role. */
const UNNAMED = "subagent";

const Arguments = z.record(z.string(), z.unknown());
const Text = z.string().optional().catch(undefined);
const Job = z.object({ subagent_type: Text, agent_type: Text, name: Text, prompt: Text, message: Text });

type Draft = Omit<AtifStep, "step_id">;
type ToolStep = Extract<Step, { type: "tool" }>;

interface Delegation {
  name: string;
  prompt: string | undefined;
  result: AtifResult;
}

const numbered = (drafts: Draft[]): AtifStep[] => drafts.map((draft, index) => ({ step_id: index + 1, ...draft }));

export class AtifSteps {
  readonly #own: Draft[];
  /** By name, the steps of subagents that no tool call has claimed yet. */
  readonly #unclaimed = new Map<string, Draft[]>();
  /** Calls that returned before their subagent acted. */
  readonly #early: Delegation[] = [];
  readonly #subagents: AtifTrajectory[] = [];
  #calls = 0;

  constructor(
    private readonly id: string,
    prompt: string | undefined,
  ) {
    const missing = { source: "system", message: "The prompt could not be stored." } as const;
    this.#own = [prompt === undefined ? missing : { source: "user", message: prompt }];
  }

  add(step: Step): void {
    const drafts = this.#draftsOf("by" in step ? step.by : undefined);
    const last = drafts.at(-1);
    if (step.type === "tool") this.#addTool(step, drafts);
    else if (step.type === "text" && step.thought)
      drafts.push({ source: "agent", message: "", reasoning_content: step.text });
    else if (step.type === "text") drafts.push({ source: "agent", message: step.text });
    else if (step.type === "note") drafts.push({ source: "system", message: step.text });
    // Where one printed chunk ends and the next begins is an accident of timing.
    else if (last?.extra?.printed) last.message += step.text;
    else drafts.push({ source: "agent", message: step.text, extra: { printed: true } });
  }

  finish(): Pick<AtifTrajectory, "steps" | "subagent_trajectories"> {
    for (const name of [...this.#unclaimed.keys()]) {
      const early = this.#early.filter((delegation) => delegation.name === name);
      // Of several calls of one subagent, the log does not say which led to a step.
      this.#embed(name, early, early.length === 1 ? early[0]?.prompt : undefined);
    }
    return {
      steps: numbered(this.#own),
      ...(this.#subagents.length > 0 && { subagent_trajectories: this.#subagents }),
    };
  }

  #draftsOf(subagent: string | undefined): Draft[] {
    if (subagent === undefined) return this.#own;
    const drafts = this.#unclaimed.get(subagent) ?? [];
    this.#unclaimed.set(subagent, drafts);
    return drafts;
  }

  #addTool({ name, input, output, failed, by }: ToolStep, drafts: Draft[]): void {
    const id = `call_${++this.#calls}`;
    const given = Arguments.safeParse(jsonIn(input)).data ?? { input };
    const result: AtifResult = { source_call_id: id, content: output, ...(failed && { extra: { failed } }) };
    const last = drafts.at(-1);
    // What the agent said just before a call belongs to its step.
    const said = last?.source === "agent" && !last.tool_calls && !last.extra ? drafts.pop() : undefined;
    drafts.push({
      source: "agent",
      message: "",
      ...said,
      tool_calls: [{ tool_call_id: id, function_name: name, arguments: given }],
      observation: { results: [result] },
    });
    if (by !== undefined || !DELEGATING_TOOLS.includes(name)) return;
    const job = Job.parse(given);
    // The built-in agent runs one subagent at a time, and takes its name in more than one spelling.
    const [atWork] = name === "delegate" ? this.#unclaimed.keys() : [];
    const subagent = atWork ?? job.subagent_type ?? job.agent_type ?? job.name ?? UNNAMED;
    const delegation = { name: subagent, prompt: job.prompt ?? job.message, result };
    if (this.#unclaimed.has(subagent) && name !== "spawn_agent") this.#embed(subagent, [delegation], delegation.prompt);
    else if (!failed) this.#early.push(delegation);
  }

  #embed(name: string, delegations: Delegation[], prompt: string | undefined): void {
    const id = `${this.id}#${this.#subagents.length + 1}`;
    const opening: Draft[] = prompt === undefined ? [] : [{ source: "user", message: prompt }];
    this.#subagents.push({
      schema_version: ATIF_VERSION,
      trajectory_id: id,
      agent: { name, version: UNKNOWN_VERSION },
      steps: numbered([...opening, ...this.#draftsOf(name)]),
    });
    this.#unclaimed.delete(name);
    for (const { result } of delegations) result.subagent_trajectory_ref = [{ trajectory_id: id }];
  }
}
