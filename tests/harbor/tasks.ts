import { BASE_IMAGE, podman } from "../support/containers.ts";
import { newServedProject } from "../support/project.ts";
import { writeHarborTasks } from "../tasks/harbor/fixtures.ts";

export const DOCKERFILE = `FROM ${BASE_IMAGE}\nWORKDIR /app\n`;
export const PASSES_IF = (condition) =>
  `#!/bin/bash\nif ${condition}; then echo 1; else echo 0; fi >/logs/verifier/reward.txt\n`;

/** A project whose tasks ask for "hello" in /app/hello.txt, but for the files that each gives. */
export async function harborProject(tasks, { variables = {}, ...options } = {}) {
  const project = await newServedProject({ tasks: [], ...options });
  const usual = { "environment/Dockerfile": DOCKERFILE, "tests/test.sh": PASSES_IF("grep -q hello /app/hello.txt") };
  writeHarborTasks(
    Object.fromEntries(Object.entries(tasks).map(([name, own]) => [name, { ...usual, ...own }])),
    project.path("tasks"),
  );
  const { environment } = project;
  project.environment = () => ({ ...environment(), ...podman().environment, ...variables });
  return project;
}
