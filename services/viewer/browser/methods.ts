// Which views a method's runs and tasks have. One that is not named here gets those that need only its definition.

const OF_ANY_RUN = ["tasks", "machine", "events"];
const OF_ANY_TASK = ["timeline", "machines", "request", "events"];

const OF_RUNS = new Map([
  ["refine", [...OF_ANY_RUN, "library", "report"]],
  ["compare", ["verdict", ...OF_ANY_RUN]],
  ["learn", ["steps", "test", "edits", ...OF_ANY_RUN, "library"]],
]);
const OF_TASKS = new Map([
  ["refine", ["flow", "timeline", "machines", "candidates", "request", "events"]],
  ["compare", ["sides", ...OF_ANY_TASK]],
]);
/** Views that have no tab, each with the tab that leads to it. */
const BEHIND = new Map([["race", "steps"]]);

/** `tab` is undefined for a view that the method does not have. */
export function viewsOfRun(method: string, asked: string | undefined) {
  const tabs = OF_RUNS.get(method) ?? OF_ANY_RUN;
  const view = asked ?? tabs[0] ?? "";
  return { tabs, view, tab: tabs.find((name) => name === (BEHIND.get(view) ?? view)) };
}

/** One task's passes may be of several methods, so a view that only another method has leads to this one's first. */
export function viewsOfTask(method: string | undefined, asked: string | undefined) {
  const tabs = OF_TASKS.get(method ?? "") ?? OF_ANY_TASK;
  const isForeign = (view: string) => !tabs.includes(view) && [...OF_TASKS.values()].flat().includes(view);
  return { tabs, view: asked === undefined || isForeign(asked) ? tabs[0] : asked };
}
