// Which tasks are kept for the test. Nothing of those may reach a call before it.
import { type Digest, digestOf } from "../../../events/digest.ts";
import type { PinnedTask } from "../../../events/task.ts";
import { refusal } from "../../base/refusal.ts";
import { counted } from "../../base/wording.ts";
import { minTasksAt } from "../../outputs/statistics/difference.ts";
import type { TaskRepository } from "../../tasks/task-source.ts";

const HASH_DIGITS = 12;
/** One for the heat and one for the final. */
const MIN_TRAINING_TASKS = 2;

export interface TaskSplit {
  train: PinnedTask[];
  test: PinnedTask[];
}

export interface SplitChoice {
  testShare: number;
  /** The ids that a split file keeps for the test. */
  listed: { file: string; test: string[] } | undefined;
  /** Tasks that have been practised on, here or in another run. */
  practised: { tasks: PinnedTask[]; where: string }[];
  repository: TaskRepository | undefined;
}

/** Equal for copies of one task, whatever their ids. */
export function contentOf({ request, input, checkout, container }: PinnedTask): Digest {
  const image = container && ("name" in container.image ? container.image.name : container.image.context);
  return digestOf([request, image ?? input, checkout?.commit ?? null]);
}

const lotOf = (task: PinnedTask) => Number.parseInt(contentOf(task).slice(0, HASH_DIGITS), 16) / 16 ** HASH_DIGITS;
const commitsOf = (tasks: PinnedTask[]) => [...new Set(tasks.flatMap(({ checkout }) => checkout?.commit ?? []))];

/** The newest are for the test, since a later checkout holds an earlier task's fix. */
async function newest(tasks: PinnedTask[], repository: TaskRepository, count: number): Promise<PinnedTask[]> {
  const ages = new Map((await repository.history(commitsOf(tasks))).map(({ commit }, age) => [commit, age]));
  const ageOf = ({ checkout }: PinnedTask) => ages.get(checkout?.commit ?? "") ?? 0;
  return tasks.toSorted((a, b) => ageOf(a) - ageOf(b) || lotOf(a) - lotOf(b)).slice(0, count);
}

async function keptForTest(
  tasks: PinnedTask[],
  { testShare, listed, practised, repository }: SplitChoice,
): Promise<Set<string>> {
  if (listed) return new Set(listed.test);
  const chosen = repository
    ? await newest(tasks, repository, Math.round(tasks.length * testShare))
    : tasks.filter((task) => lotOf(task) < testShare);
  const contents = new Set(chosen.map(contentOf));
  const isSeen = matcherOf(practised.flatMap(({ tasks }) => tasks));
  const seen = new Set(tasks.filter(isSeen).map(contentOf));
  return new Set(
    tasks.filter((task) => contents.has(contentOf(task)) && !seen.has(contentOf(task))).map(({ id }) => id),
  );
}

/** Finds a task by its id too, since an edit to its text does not make it unseen. */
function matcherOf(tasks: PinnedTask[]): (task: PinnedTask) => PinnedTask | undefined {
  const known = new Map(tasks.flatMap((task) => [task.id, contentOf(task)].map((name) => [name, task] as const)));
  return (task) => known.get(task.id) ?? known.get(contentOf(task));
}

async function checkApart({ train, test }: TaskSplit, { listed, practised, repository }: SplitChoice): Promise<void> {
  const place = listed?.file ?? "--test-share";
  for (const { tasks, where } of [{ tasks: train, where: "that is kept for training" }, ...practised]) {
    const twinOf = matcherOf(tasks);
    const copy = test.find(twinOf);
    if (copy)
      throw refusal(
        place,
        `the test task ${copy.id} is not unseen: it is the same as ${twinOf(copy)?.id}, a task ${where}; keep it for training`,
      );
    const earlier = new Set((await repository?.history(commitsOf(tasks)))?.flatMap(({ parents }) => parents));
    const solved = test.find(({ checkout }) => earlier.has(checkout?.commit ?? ""));
    if (solved)
      throw refusal(
        place,
        `the test task ${solved.id} is older than a task ${where}, whose checkout may hold its fix; keep the newest for the test`,
      );
  }
}

export async function splitTasks(tasks: PinnedTask[], choice: SplitChoice, confidence: number): Promise<TaskSplit> {
  const kept = await keptForTest(tasks, choice);
  const split = { train: tasks.filter(({ id }) => !kept.has(id)), test: tasks.filter(({ id }) => kept.has(id)) };
  await checkApart(split, choice);
  const [train = 0, test = 0] = [split.train, split.test].map((side) => new Set(side.map(contentOf)).size);
  const place = choice.listed?.file ?? "learn";
  const fix = choice.listed ? "add tasks, or move some" : "add tasks, or change --test-share";
  if (test < minTasksAt(confidence))
    throw refusal(
      place,
      `the test would have ${counted(test, "different task")}, and a verdict takes at least ${minTasksAt(confidence)}; ${fix}`,
    );
  if (train < MIN_TRAINING_TASKS)
    throw refusal(
      place,
      `there would be ${counted(train, "different training task")}, and a race takes at least ${MIN_TRAINING_TASKS}; ${fix}`,
    );
  return split;
}
