import type { Checkout, PatchGrading } from "../../events/checkout.ts";
import type { Solution, TaskContainer, Verifier } from "../../events/container.ts";
import type { Digest } from "../../events/digest.ts";
import type { BenchmarkData } from "../../events/launch.ts";
import type { Rubric } from "../../events/rubric.ts";
import type { TaskRules } from "../../events/task.ts";
import type { CheckedBlobs } from "../base/blobs/blobs.ts";
import type { Files, SourceFile } from "../base/blobs/folder.ts";

export interface TaskRef {
  /** `<domain>/<task>`, with forward slashes. It may nest deeper. */
  id: string;
  domain: string;
}

/** What a solver may see of a task. It never holds grading material. */
export interface TaskContent {
  request: string;
  input: SourceFile[];
  checkout?: Checkout;
  /** No agent is shown its files. */
  container?: ContainerContent;
}

type WithFiles<Stored> = Omit<Stored, "files"> & { files: SourceFile[] };

/** A task's container whose files are not stored yet. */
export type ContainerContent = Omit<TaskContainer, "image" | "files" | "verifier" | "solution"> & {
  files?: SourceFile[];
  image: { name: string } | { context: SourceFile[]; buildSeconds: number };
  verifier: WithFiles<Verifier>;
  solution?: WithFiles<Solution>;
};

/** What a task says of a repository, as the user wrote it. `place` is where. */
export interface Revisions {
  place: string;
  commit?: string | undefined;
  testsFrom?: string | undefined;
  testPatch?: string | undefined;
}

/** The repository that a source's tasks work in. */
export interface TaskRepository {
  top(): Promise<string>;
  /** All the folders in which it is checked out. */
  folders(): Promise<string[]>;
  /** These commits and their ancestors, each before its parents. A commit that the repository lacks is passed over. */
  history(commits: string[]): Promise<{ commit: string; parents: string[] }[]>;
  /** Refuses tasks whose commits are too large together. */
  check(tasks: TaskRef[]): Promise<void>;
  /** Stores what the run's `earlier` pin lacks, and gives the new one. */
  store(blobs: CheckedBlobs, tasks: TaskRef[], earlier?: Digest): Promise<Digest>;
}

/** With no empty lines before it, and one line end after it. */
export function requestText(written: string): string {
  return `${written.replace(/^\s*\n/, "").trimEnd()}\n`;
}

/** A rubric whose check's files and hidden tests are not stored yet. */
export type TaskRubric = Omit<Rubric, "check" | "patched"> & {
  check?: { program: string; files: SourceFile[] };
  patched?: Omit<PatchGrading, "hiddenTests"> & { hiddenTests?: Uint8Array };
};

/** Where tasks come from. Problems that the user can mend are thrown as `UserError`. */
export interface TaskSource {
  /** The first part of a run's default name. */
  name: string;
  rules: TaskRules;
  /** The base harness when the user names none. */
  defaultHarness(): Promise<Files>;
  list(): Promise<TaskRef[]>;
  read(task: TaskRef): Promise<TaskContent>;
  /** Only for judging and for finding leaks, never for a solver. Undefined when the task has no grading. */
  rubric?(task: TaskRef): Promise<TaskRubric | undefined>;
  /** The real paths of all grading material, which no other file of a launch may lead to. */
  grading?(): Promise<ReadonlySet<string>>;
  /** Why a listed task cannot run, if it cannot. It is then in no stream. */
  unsupported?(task: TaskRef): string | undefined;
  /** What the user should hear once about how the tasks were read, and about those that are to run. */
  notices?(stream?: TaskRef[]): Promise<string[]>;
  /** What a run and its report record of where the tasks came from. */
  benchmark?(): Promise<BenchmarkData>;
  revisions?(task: TaskRef): Revisions;
  repository?: TaskRepository;
}
