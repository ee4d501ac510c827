// Tencent's WorkBuddy Bench: Harbor tasks, changed as its launcher changes them, and graded by its own class.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import type { SourceFile } from "../../base/blobs/folder.ts";
import { once } from "../../base/once.ts";
import { parseOrRefuse, text } from "../../base/parsing/fields.ts";
import { refusal } from "../../base/refusal.ts";
import { readDownloadRecord } from "../benchmarks/download-record.ts";
import { entryOf, namesOf } from "../entries.ts";
import { containerOf } from "../harbor/container.ts";
import { type Dialect, harborSource } from "../harbor/harbor-source.ts";
import { type ContainerSettings, type HarborTask, has } from "../harbor/harbor-task.ts";
import { readToml, type TaskConfig } from "../harbor/task-config.ts";
import { contextFiles } from "../harbor/task-files.ts";
import { placeIn } from "../json-file.ts";
import type { TaskSource } from "../task-source.ts";
import { datasetName, type Subset } from "./subsets.ts";

const TIME_FACTOR = 2;
const AGENT_USER = "dev";
const WORKSPACE = "/workspace";
const JUDGE_PREFIX = "WORKBUDDY_VERIFIER_LLM_";
const JUDGE_VARIABLES = ["BASE_URL", "API_KEY", "MODEL"].map((name) => JUDGE_PREFIX + name);
const WEB_VARIABLES = { WEB_BENCH_LLM_JUDGE_MODE: "full", WEB_BENCH_LLM_TIMEOUT_SEC: "1200" };

/** The images need not have the user. Their repositories were made by root, which git holds against anyone else. */
const MAKE_USER = `set -e
id ${AGENT_USER} >/dev/null 2>&1 || useradd -m -s /bin/bash ${AGENT_USER} || adduser -D -s /bin/sh ${AGENT_USER}
mkdir -p ${WORKSPACE}
chown -R ${AGENT_USER} ${WORKSPACE}
git config --system --add safe.directory '*' || true`;

const exactly = (value: string) => z.literal(value, { error: `must be "${value}"` });
const table = { error: "must be a table" };
const Dataset = z.object({
  dataset: z.object({ id: text }, table),
  verifier: z.object({ schema: exactly("workbuddy.verifier.v1"), engine: exactly("composite") }, table),
});

/** `root` may be the subset's folder, its `tasks/`, the folder of subsets, or a checkout of WorkBuddy. */
function findDataset(root: string, subset: Subset): string {
  const name = datasetName(subset);
  const places = [
    join(root, name),
    join(root, "datasets", name),
    root,
    ...(basename(root) === "tasks" ? [dirname(root)] : []),
  ];
  const folder = places.find((place) => existsSync(join(place, "dataset.toml")));
  if (!folder) {
    const problem = existsSync(root) ? `holds no ${name}/dataset.toml` : "there is no such folder";
    throw refusal(root, `${problem}; run "harness2 setup wb --subset ${subset}", or name a copy with --tasks`);
  }
  const file = join(folder, "dataset.toml");
  const { id } = parseOrRefuse(Dataset, readToml(file), placeIn(file)).dataset;
  const held = /^wb-bench-([a-z]+)/.exec(id)?.[1] ?? subset;
  if (held !== subset) throw refusal(file, `is of the subset ${held}, not ${subset}; change --subset or --tasks`);
  return folder;
}

function prepared(task: HarborTask, subset: Subset, granted: string[]): TaskConfig {
  const { agent, verifier, environment } = task.config;
  const judge = granted.filter((name) => name.startsWith(JUDGE_PREFIX)).map((name) => [name, `\${${name}}`]);
  return {
    ...task.config,
    agent: { ...agent, user: AGENT_USER, timeout_sec: agent.timeout_sec && agent.timeout_sec * TIME_FACTOR },
    verifier: {
      ...verifier,
      user: subset === "code" ? AGENT_USER : "root",
      timeout_sec: verifier.timeout_sec * TIME_FACTOR,
      env: { ...verifier.env, ...(subset === "web" && WEB_VARIABLES), ...Object.fromEntries(judge) },
    },
    environment: {
      ...environment,
      // Its launcher always builds.
      docker_image: has(task, "environment", "Dockerfile") ? undefined : environment.docker_image,
      build_timeout_sec: environment.build_timeout_sec * TIME_FACTOR,
      workdir: environment.workdir || WORKSPACE,
    },
  };
}

/** The data set as its plugin expects to find it, with this task alone. */
function verifierFiles(dataset: string, { directory, names }: HarborTask): SourceFile[] {
  const task = `tasks/${basename(directory)}`;
  const parts = [
    ...namesOf(dataset).flatMap((name) => (/^(tasks|\..*)$/.test(name) ? [] : { top: dataset, name, as: name })),
    ...names.flatMap((name) => (name === "solution" ? [] : { top: directory, name, as: `${task}/${name}` })),
  ];
  return parts
    .flatMap(({ top, name, as }) => contextFiles(top, join(top, name), new Set(), as))
    .filter(({ path }) => !path.split("/").includes("__pycache__"));
}

export function workBuddySource(root: string, subset: Subset, settings: ContainerSettings): TaskSource {
  const dataset = once(() => findDataset(root, subset));
  const granted = settings.verifier?.env ?? [];
  const domainKey = subset === "code" ? "role" : "category";
  const dialect: Dialect = {
    folder: () => join(dataset(), "tasks"),
    domainKey,
    adapt: (task) => prepared(task, subset, granted),
    obstacles: ({ config: { metadata } }) =>
      [domainKey, "source_case"].flatMap((key) =>
        text.safeParse(metadata[key]).success ? [] : `task.toml: metadata.${key} is missing, or is not text`,
      ),
    container(task) {
      if (subset === "web" && !JUDGE_VARIABLES.every((name) => granted.includes(name))) {
        const fix = `set those variables, and add "verifier: { env: [${JUDGE_VARIABLES.join(", ")}], allowHosts: [ITS_HOST] }" to the settings`;
        throw refusal("--subset web", `its verifier asks a model that reads images; ${fix}`);
      }
      const verifier = { kind: "workbuddy", files: verifierFiles(dataset(), task) } as const;
      return { ...containerOf(task, settings, verifier), prepare: MAKE_USER };
    },
  };
  const source = harborSource(root, settings, dialect);
  return {
    ...source,
    name: `wb-${subset}`,
    publishedId: (id) => basename(id),
    async grading() {
      const shared = [join(dataset(), "shared")].filter(existsSync).map((path) => entryOf(path).real);
      return new Set([...((await source.grading?.()) ?? []), ...shared]);
    },
    benchmark: async () => ({
      name: `wb-${subset}`,
      revision: readDownloadRecord(dataset())?.revision ?? null,
    }),
  };
}
