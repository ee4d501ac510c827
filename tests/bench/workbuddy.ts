// Installs WorkBuddy's real verifier from a checkout, and has it grade tasks and a plugin of our own in Podman:
//   npm run build && node --import tsx tests/bench/workbuddy.ts CHECKOUT
// It needs Python 3.12 and pip's index. With HARNESS2_TOOLKITS_DIR set, the toolkit is kept there for the next time.
import { deepStrictEqual } from "node:assert";
import { resolve } from "node:path";
import { connect } from "../../services/client/index.ts";
import { workBuddyProject } from "../harbor/workbuddy-project.ts";
import { podman } from "../support/containers.ts";
import { scratch } from "../support/scratch.ts";

const PLUGIN = `
from workbuddy_bench.judge import EvaluationItem, EvaluationPlan, JudgeSpec, PassRateScoringPolicy, VerifierRegistry
from workbuddy_bench.judge.runners.harbor_pytest import HarborPytestRuleJudgeRunner
from workbuddy_bench.judge.runners.rule import HarborScriptRuleJudgeRunner

def plan(context):
    kind = "junit" if context.task_id == "junit" else "script"
    config = {"command": "sh /tests/grade.sh", "cwd": context.workspace, "timeout_sec": 2}
    judges = [JudgeSpec(name="rules", type=kind, config=config)]
    items = [EvaluationItem(id=name) for name in ("made", "free")]
    return EvaluationPlan(dataset_id=context.dataset_id, task_id=context.task_id, items=items, judges=judges)

def build_registry(build):
    runners = {"script": HarborScriptRuleJudgeRunner(build.runtime), "junit": HarborPytestRuleJudgeRunner(build.runtime.environment)}
    return VerifierRegistry(plan_builder=plan, scoring_policy=PassRateScoringPolicy(), judge_runners=runners)
`;

const TASKS = {
  script: {
    "tests/grade.sh": `grep -q 77 answer.txt && made=true || made=false
      echo '{"tests": [{"name": "made", "passed": '$made'}, {"name": "free", "passed": true}]}' > /logs/verifier/score.json`,
  },
  junit: {
    "tests/grade.sh": `failures=0; grep -q 77 answer.txt || failures=1 fault='<failure/>'
      echo "<testsuite tests='2' failures='$failures'><testcase name='made'>$fault</testcase><testcase name='free'/></testsuite>" > /logs/verifier/results.xml`,
  },
  forged: { "solution/solve.sh": `echo '{"reward": 1}' > /logs/verifier/score.json`, "tests/grade.sh": "" },
  slow: { "tests/grade.sh": "sleep 100" },
};

const [checkout] = process.argv.slice(2);
if (!checkout) {
  console.error("Name a checkout of Tencent/workbuddy-bench.");
  process.exit(2);
}
const variables = { HARNESS2_TOOLKITS_DIR: process.env.HARNESS2_TOOLKITS_DIR ?? scratch("toolkits") };
const client = await connect({
  cwd: scratch(),
  environment: { ...process.env, ...variables },
  onNotice: console.error,
});
await client.setup("wb", { toolkitOnly: true, verifierFrom: resolve(checkout) });

for (const subset of ["office", "code"]) {
  const { scoresOf } = await workBuddyProject(subset, PLUGIN, TASKS, variables);
  for (const [solver, score] of Object.entries({ oracle: 1, nop: 0.5 })) {
    const scores = await scoresOf(solver);
    console.log(subset, solver, scores);
    // WorkBuddy gives 0 where a judge leaves no result or takes too long.
    deepStrictEqual(scores, { script: score, junit: score, forged: 0, slow: 0 });
  }
}
deepStrictEqual(podman().leftovers(), []);
process.exit(0);
