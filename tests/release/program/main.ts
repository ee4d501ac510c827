// A user's program, with an agent and tasks of its own. The agent is scripted: it shows wiring, never a gain.
import { appendFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  type Agent,
  type AgentCall,
  type Client,
  connect,
  type Ending,
  type Files,
  type RunSummary,
  type Spend,
  TaskEvent,
  type TaskRules,
  type TaskSource,
  taskMachine,
  UserError,
} from "harness2";

const FINISHED: Ending = { kind: "finished" };
const FREE: Spend = { usd: 0, unknown: false, inputTokens: 0, outputTokens: 0 };
const RULES: TaskRules = { deliverable: "files", answerKeyPaths: [], requiredPhrases: [], guidance: "" };

async function answer({ role, folders: { workspace }, record }: AgentCall): Promise<string> {
  if (role === "reflector") return "<cue>A greeting</cue><lesson>Be brief.</lesson><evidence>It was.</evidence>";
  if (role === "solver") await writeFile(join(workspace, "output/greeting.txt"), "hello");
  else await appendFile(join(workspace, "context/harness/system.md"), "Be brief.\n");
  await record({ type: "text", text: "Done." });
  return "Done.";
}

const agent: Agent = {
  missing: async () => [],
  run: async (call) => ({ ending: FINISHED, reply: await answer(call), spend: FREE }),
};

const source: TaskSource = {
  name: "greetings",
  rules: RULES,
  defaultHarness: async (): Promise<Files> => new Map([["system.md", Buffer.from("Be kind.\n")]]),
  list: async () => [{ id: "words/hello", domain: "words" }],
  read: async () => ({ request: "Write a greeting.", input: [] }),
};

const client: Client = await connect({ source, agents: { builtin: agent } });
try {
  const summary: RunSummary = await client.run({ model: "openai/scripted" });
  const output = summary.tasks[0]?.modes.parallel?.selection?.output ?? "";
  const greeting = await readFile(join(client.resultsOf(summary.run), output, "greeting.txt"), "utf8");
  const ended: string[] = [];
  for await (const event of client.events()) {
    if (event.type !== "task.ended") continue;
    TaskEvent.parse({ type: event.type, ...event.data });
    ended.push(event.data.status);
    // @ts-expect-error: the types are real, and did not decay to `any`.
    event.data.noSuchField;
  }
  const refused = await client.explain("no/such").catch((error: unknown) => error instanceof UserError);
  console.log(JSON.stringify({ greeting, ended, refused, machine: taskMachine.id }));
} finally {
  await client.close();
}
