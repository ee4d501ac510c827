import { refusal, unknown } from "./refusal.ts";

/** As with --only-tasks, the last part of an id is enough when only one task has it. */
export function taskNamed(command: string, typed: string, ids: string[]): string {
  const name = typed.trim().normalize().replace(/\/+$/, "");
  const [id, other] = ids.includes(name) ? [name] : ids.filter((id) => id.endsWith(`/${name}`));
  if (id === undefined) throw refusal(command, unknown("task", name, ids));
  if (other) throw refusal(name, `could be ${id} or ${other}; give the whole id`);
  return id;
}
