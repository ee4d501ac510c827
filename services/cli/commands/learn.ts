import type { LearnOptions, LearnResult } from "../../client/index.ts";
import { evalMarkdown } from "../../outputs/eval/markdown.ts";
import { learnJunit } from "../../outputs/learn/junit.ts";
import { exitCodeOfEval } from "../exit-codes.ts";
import type { Invocation } from "../invocation.ts";
import { prepareFiles } from "../saving.ts";
import { note, show } from "../terminal.ts";
import { fullLearnPlan } from "../views/learn-plan.ts";
import { learnAccountHere, learningLines, newSpendLines } from "../views/learning.ts";
import { watchLaunch } from "../watch-launch.ts";
import { withClient } from "../with-client.ts";

type LearnFlags = LearnOptions & { dryRun?: boolean; markdown?: string; junit?: string };

export function main({ global, flags: { dryRun, markdown, junit, ...options } }: Invocation<LearnFlags>) {
  return withClient(global, async (client) => {
    if (dryRun) {
      const plan = await client.planLearn(options);
      return show(global, plan, fullLearnPlan(plan));
    }
    const asMarkdown = (result: LearnResult) => evalMarkdown(learnAccountHere(result, client.resultsOf(result.run)));
    const save = await prepareFiles({ markdown: asMarkdown, junit: learnJunit }, { markdown, junit });
    const result = await watchLaunch((hooks) => client.learn(options, hooks));
    newSpendLines(result).forEach(note);
    show(global, result, learningLines(result, client.resultsOf(result.run)));
    await save(result);
    return exitCodeOfEval(result);
  });
}
