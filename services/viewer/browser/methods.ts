// Which views a method's runs and tasks have. One that is not named here gets those that need only its definition.

const OF_ANY_RUN = ["tasks", "machine", "events"];
const OF_ANY_TASK = ["timeline", "machines", "request", "events"];

const OF_RUNS = new Map([["refine", [...OF_ANY_RUN, "library", "report"]]]);
const OF_TASKS = new Map([["refine", ["flow", "timeline", "machines", "candidates", "request", "events"]]]);

export function viewsOfRun(method: string, asked: string | undefined) {
  const tabs = OF_RUNS.get(method) ?? OF_ANY_RUN;
  return { tabs, view: asked ?? tabs[0] };
}

/** One task's passes may be of several methods, so a view that only another method has leads to this one's first. */
export function viewsOfTask(method: string | undefined, asked: string | undefined) {
  const tabs = OF_TASKS.get(method ?? "") ?? OF_ANY_TASK;
  const isForeign = (view: string) => !tabs.includes(view) && [...OF_TASKS.values()].flat().includes(view);
  return { tabs, view: asked === undefined || isForeign(asked) ? tabs[0] : asked };
}
