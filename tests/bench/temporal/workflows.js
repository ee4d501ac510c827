import { proxyActivities } from "@temporalio/workflow";

const { call } = proxyActivities({ startToCloseTimeout: "1 minute" });

const all = (calls) => Promise.all(calls.map((each) => call(each)));
const paired = (edits, rollouts) =>
  Promise.all(edits.map((edit, index) => call(edit).then(() => call(rollouts[index]))));

/** One domain with the order that harness2 keeps: the next task's bases run ahead, and a probe waits only for its proposal. */
export async function domain(tasks) {
  let bases = all(tasks[0].bases);
  for (const [index, task] of tasks.entries()) {
    const next = all(tasks[index + 1]?.bases ?? []);
    await bases;
    bases = next;
    await paired(task.proposals, task.probes);
    await paired(task.compositions, task.finals);
    await all(task.selection);
    await all(task.reflection);
  }
}
