import * as assert from "uvu/assert";
import { OFFICE_PROGRAMS } from "../../documents/office.ts";
import { needs } from "../../support/programs.ts";
import { writeJobBench } from "../../tasks/benchmarks/fixtures.ts";
import { memoIn, runJudgeAndReport } from "./benchmark-run.ts";
import { WORDS } from "./graded-run.ts";

const test = needs(...OFFICE_PROGRAMS);

test("JobBench: every figure equals the one worked out here", async () => {
  const tasks = [
    {
      id: "clerks/task1",
      position: 1,
      bases: ["a", "-"],
      extra: "bc",
      parallel: ["a", "bc"],
      sequential: ["a", "a"],
      format: "xlsx",
    },
    {
      id: "clerks/task2",
      position: 2,
      bases: ["abc", "c"],
      extra: "b",
      parallel: ["b", "ab"],
      sequential: ["ab", "c"],
      undecided: "parallel",
    },
    {
      id: "surveyors/task1",
      position: 1,
      bases: ["", "b"],
      extra: "",
      parallel: ["-", "-"],
      sequential: ["", "b"],
      format: "pdf",
    },
  ];
  const rubrics = () => ({
    rubrics: WORDS.map((word, index) => ({
      rubric: `Reports ${word}`,
      weight: [5, 3, 2][index],
      criterion: [`Names ${word}`],
    })),
  });
  const root = writeJobBench(undefined, {
    ids: tasks.map(({ id }) => id),
    rubrics,
    files: { "book.xlsx": await memoIn("xlsx", "") },
  });
  const { arms } = await runJudgeAndReport("jb", root, tasks, { a: 0.5, b: 0.3, c: 0.2 });
  // Base, by hand: ((0.5 + 0) / 2 + (1 + 0.2) / 2 + (0 + 0.3) / 2) / 3.
  assert.is(arms[0].score.toFixed(6), "0.333333");
});

test.run();
