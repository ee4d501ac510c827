import { existsSync, statSync } from "node:fs";
import type { TaskRules } from "../../events/task.ts";
import type { Environment } from "../base/environment.ts";
import { refusal } from "../base/refusal.ts";
import { benchmarkSource } from "./benchmarks/benchmark.ts";
import type { LayoutName } from "./benchmarks/defaults.ts";
import { JOBBENCH } from "./benchmarks/jobbench.ts";
import { lab } from "./benchmarks/lab.ts";
import { folderSource } from "./folder-source.ts";
import { holdsHarborTasks } from "./harbor/find.ts";
import { harborSource } from "./harbor/harbor-source.ts";
import type { ContainerSettings } from "./harbor/harbor-task.ts";
import type { Columns } from "./list/columns.ts";
import { listSource } from "./list/list-source.ts";
import { readerOf } from "./list/read-list.ts";
import type { RepoSettings } from "./repository/repo-settings.ts";
import { repositorySource } from "./repository/repository-source.ts";
import type { TaskSource } from "./task-source.ts";

export interface TaskSettings extends ContainerSettings {
  tasks: string;
  bench: LayoutName | undefined;
  /** Keeps only the LAB tasks that lie directly in a practice area. */
  twoLevel: boolean;
  deliverable: TaskRules["deliverable"];
  /** A list's own names for its fields. */
  columns?: Columns;
  repo?: RepoSettings;
}

/** A path that is not there goes by its ending, so that the message fits what was meant. */
function isList(path: string): boolean {
  return existsSync(path) ? !statSync(path).isDirectory() : readerOf(path) !== undefined;
}

/** Whether each task has a container of its own. It looks only at the names of files. */
export function bringsContainers({ bench, tasks }: TaskSettings): boolean {
  return bench === undefined ? !isList(tasks) && holdsHarborTasks(tasks) : bench === "harbor";
}

/** Reads no file until the source is first asked. */
export function sourceOf(settings: TaskSettings, environment: Environment = {}): TaskSource {
  const { bench, tasks, twoLevel, deliverable, columns, repo } = settings;
  if (bench === "lab" || bench === "jb") return benchmarkSource(bench === "lab" ? lab(twoLevel) : JOBBENCH, tasks);
  if (bringsContainers(settings)) {
    if (repo) throw refusal(tasks, 'holds Harbor tasks, which bring their own files; remove "repo" from the settings');
    return harborSource(tasks, settings);
  }
  const plain = isList(tasks)
    ? listSource(tasks, deliverable, columns, repo !== undefined)
    : folderSource(tasks, deliverable);
  return repo ? repositorySource(plain, repo, tasks, environment) : plain;
}
