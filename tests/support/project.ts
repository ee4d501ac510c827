import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { connect } from "../../services/client/index.ts";
import { attachEmbeddedServer } from "../../services/store/embedded/attach.ts";
import { scratch } from "./scratch.ts";
import { AGENT_PROGRAM, filesIn, startScriptedAgent } from "./scripted-agent.ts";

export const CLI = resolve("dist/services/cli/main.js");
export const SCRIPTED = { kind: "command", command: ["bash", "./agent.sh"], env: ["SCRIPT_ADDRESS"] };

/** A user's project with a scripted agent in every role, and a real server of its own. */
export async function newProject({ tasks = ["tax/a"], settings = {}, files = {}, agent = undefined } = {}) {
  const project = {
    directory: scratch("project"),
    agent: agent ?? (await startScriptedAgent()),
    /** The calls of the latest `run`. */
    calls: [],
    path: (...parts) => join(project.directory, ...parts),
    environment: () => ({
      PATH: process.env.PATH,
      HARNESS2_NATS_SERVER: process.env.HARNESS2_NATS_SERVER,
      SCRIPT_ADDRESS: project.agent.address,
    }),
    write(path, content) {
      mkdirSync(dirname(project.path(path)), { recursive: true });
      writeFileSync(project.path(path), content);
    },
    configure(changes) {
      const defaults = { sandbox: "none", harness: "harness", retry: { attempts: 1, delaySeconds: 0 } };
      settings = { ...defaults, agents: { solver: SCRIPTED }, ...settings, ...changes };
      project.write("harness2.yaml", stringify(settings));
    },
    addTask(id) {
      project.write(`tasks/${id}/task.md`, `Add up the numbers of ${id}.\n`);
      project.write(`tasks/${id}/input/numbers.txt`, "1\n2\n");
    },
    connect: (options = {}) => connect({ cwd: project.directory, environment: project.environment(), ...options }),
    async using(use, options = {}) {
      const client = await project.connect(options);
      try {
        return await use(client);
      } finally {
        await client.close();
      }
    },
    async run({ run = undefined, ...options } = {}, hooks = {}) {
      const before = project.agent.calls.length;
      const summary = await project.using((client) => client.run(options, hooks), { run });
      project.calls = project.agent.calls.slice(before);
      return summary;
    },
    plan: ({ run = undefined, ...options } = {}) => project.using((client) => client.plan(options), { run }),
    events: (query = {}) => project.using((client) => collect(client.events(query))),
    results: (summary) => filesIn(project.path("runs", summary.run)),
    cli(args, options = {}) {
      const env = project.environment();
      const defaults = { cwd: project.directory, env, extendEnv: false, reject: false, stdin: "ignore" };
      return execa(process.execPath, [CLI, ...args], { ...defaults, ...options });
    },
  };
  project.configure({});
  project.write("agent.sh", AGENT_PROGRAM);
  project.write("harness/system.md", "Work carefully.\n");
  for (const id of tasks) project.addTask(id);
  for (const [path, content] of Object.entries(files)) project.write(path, content);
  return project;
}

/** For a test of many commands: its server stays up until the test file ends, and is not started for each. */
export async function newServedProject({ listen = undefined, ...options } = {}) {
  const project = await newProject(options);
  await attachEmbeddedServer({ home: project.path(".harness2"), listen, report: console.error });
  return project;
}

export async function collect(items) {
  const collected = [];
  for await (const item of items) collected.push(item);
  return collected;
}

export const names = (calls) => calls.map(({ name }) => name).sort();

export async function refusalOf(work: Promise<unknown>): Promise<string> {
  const error = await work.then(
    () => new Error("it was not refused"),
    (thrown) => thrown,
  );
  if (error.name !== "UserError") throw error;
  return error.message;
}
