import { once } from "../base/once.ts";
import { refusal } from "../base/refusal.ts";
import type { TaskRef } from "./task-source.ts";

/** A source's tasks and its grading material, which are looked for when first asked for. `place` is where. */
export function catalogue<Found extends { tasks: TaskRef[]; grading: ReadonlySet<string> }>(
  place: string,
  scan: () => Found,
) {
  const found = once(scan);
  const byId = once(() => new Map(found().tasks.map((task) => [task.id, task])));
  return {
    found,
    find(id: string): Found["tasks"][number] {
      const task = byId().get(id);
      if (!task) throw refusal(place, `has no task "${id}"; check the id`);
      return task;
    },
    list: async () => found().tasks.map(({ id, domain }) => ({ id, domain })),
    grading: async () => found().grading,
  };
}
