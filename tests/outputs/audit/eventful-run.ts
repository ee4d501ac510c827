import { fruitScript, gradedProject } from "../../client/judge/judging.ts";

/** A judged run of two launches, in which one call failed and was retried by the second. The agents are scripted. */
export async function eventfulRun() {
  const project = await gradedProject({ tasks: ["tax/a", "tax/b"], settings: { k: 2 } });
  project.agent.usd = 0.25;
  project.agent.script = (call) => (call.name === "tax/b parallel/dom1 proposer" ? { exit: 1 } : fruitScript(call));
  await project.run();
  project.agent.script = fruitScript;
  const summary = await project.run();
  const live = project.results(summary);
  await project.judge();
  return { project, summary, live, run: summary.run };
}
