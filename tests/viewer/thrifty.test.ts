import { newProject } from "../support/project.ts";
import { inChromium, sees, tab, taskPath, withViewer } from "./browser.ts";

const { test, open } = inChromium();

test("a thrifty pass shows its triage, its shared rollouts and what it skipped", async () => {
  const project = await newProject({ tasks: ["tax/done", "tax/open"], settings: { thrifty: true } });
  project.agent.script = ({ task, label, role }) => {
    if (role === "proposer") return { reply: "<notes>Nothing to change.</notes>" };
    const refine = task === "tax/done" ? "no" : "yes";
    return label === "triage"
      ? { reply: `<why>It adds up.</why><choice>A</choice><refine>${refine}</refine>` }
      : undefined;
  };
  await project.run({ run: "r" });
  await withViewer(project, async (url) => {
    const stopped = await open(url, taskPath("r", "tax/done", "timeline"));
    await sees(stopped, ".timeline p", /Triage stopped the task, and base\d is delivered/);
    await stopped.locator(".span", { hasText: "triage" }).click();
    await sees(stopped, "blockquote", "It adds up.");

    const refined = await open(url, taskPath("r", "tax/open", "flow"));
    await sees(refined, ".node", /triage.*refine/);
    await sees(refined, ".stage .node", /shares base\d/);
    await sees(refined, ".stage .planned", "skipped");
    await tab(refined, "Timeline");
    await sees(refined, ".timeline p", /parallel\/inv1 shares the rollout of base\d/);
  });
});

test.run();
