import { chmodSync, cpSync } from "node:fs";
import { datasetName } from "../../services/tasks/workbuddy/subsets.ts";
import { BASE_IMAGE, podman } from "../support/containers.ts";
import { findProgram } from "../support/programs.ts";
import { newServedProject } from "../support/project.ts";
import { workBuddyTask, writeWorkBuddy } from "../tasks/workbuddy/fixtures.ts";

/** The image has no `dev`, and /workspace is root's. */
const USUAL = {
  "task.toml": workBuddyTask("docs"),
  "environment/Dockerfile": `FROM ${BASE_IMAGE}\nCOPY bin /bin\nCOPY passwd /etc/passwd\nWORKDIR /workspace\n`,
  "environment/passwd": "root:x:0:0::/root:/bin/sh\n",
  "environment/bin/useradd": "#!/bin/sh\necho dev:x:77:77::/home/dev:/bin/sh >> /etc/passwd\n",
  "solution/solve.sh": "id -u > answer.txt",
  "tests/test.sh": "exit 1\n",
};

/** A project with one subset of our own making, whose tasks are solved by writing `dev`'s number to answer.txt. */
export async function workBuddyProject(subset, plugin: string, tasks, variables) {
  const project = await newServedProject({ tasks: [], settings: { bench: "wb", subset } });
  writeWorkBuddy(subset, {
    root: project.path("benchmarks/wb"),
    tasks: Object.fromEntries(Object.entries(tasks).map(([name, own]) => [name, { ...USUAL, ...own }])),
    files: { "shared/verifier/plugin.py": plugin },
  });
  for (const name of Object.keys(tasks)) {
    const programs = project.path("benchmarks/wb", datasetName(subset), "tasks", name, "environment/bin");
    cpSync(findProgram("chown"), `${programs}/chown`);
    chmodSync(`${programs}/useradd`, 0o755);
  }
  const { environment } = project;
  project.environment = () => ({ ...environment(), ...podman().environment, ...variables });

  /** By task: the score, or why there is none. */
  async function scoresOf(solver: string) {
    const { stdout, stderr } = await project.cli([
      "eval",
      "--solver",
      solver,
      "--repeats=1",
      "--run",
      solver,
      "--json",
    ]);
    if (!stdout) throw new Error(stderr);
    const { tasks } = await project.using((client) => client.judge(), { run: solver });
    return Object.fromEntries(
      tasks.map(({ id, arms: { candidate } }) => [id.split("/")[1], candidate.score ?? candidate.ungraded]),
    );
  }
  return { project, scoresOf };
}
