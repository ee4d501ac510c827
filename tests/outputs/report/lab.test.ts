import * as assert from "uvu/assert";
import { OFFICE_PROGRAMS } from "../../documents/office.ts";
import { needs } from "../../support/programs.ts";
import { labTask, writeLab } from "../../tasks/benchmarks/fixtures.ts";
import { memoIn, runJudgeAndReport } from "./benchmark-run.ts";
import { WORDS } from "./graded-run.ts";

const test = needs(...OFFICE_PROGRAMS);

test("LAB: every figure equals the one worked out here", async () => {
  const tasks = [
    {
      id: "law/lease/one",
      position: 1,
      bases: ["a"],
      extra: "ab",
      parallel: ["ab"],
      sequential: ["a"],
      format: "docx",
    },
    { id: "law/will", position: 2, bases: [""], extra: "abc", parallel: ["abc"], sequential: ["-"] },
    {
      id: "tax/a",
      position: 1,
      bases: ["b"],
      extra: "",
      parallel: ["abc"],
      sequential: ["b"],
      rejected: "parallel/agg1",
    },
    {
      id: "tax/b",
      position: 2,
      bases: ["ab"],
      extra: "abc",
      parallel: ["abc"],
      sequential: ["ab"],
      undecided: "best-of-n",
    },
    { id: "tax/c", position: 3, bases: ["c"], extra: "abc", parallel: ["bc"], sequential: ["abc"] },
    { id: "tax/d", position: 4, bases: [""], extra: "a", parallel: ["a"], sequential: [""] },
  ];
  const task = (id) => {
    const name = `memo.${tasks.find((each) => each.id === id).format ?? "md"}`;
    const criteria = WORDS.map((word) => ({
      title: word,
      match_criteria: `PASS if it reports ${word}.`,
      deliverables: [name],
    }));
    return { ...labTask(id), instructions: `Review the file of ${id}.`, deliverables: { [name]: name }, criteria };
  };
  const root = writeLab(undefined, {
    ids: tasks.map(({ id }) => id),
    task,
    files: { "brief.docx": await memoIn("docx", "") },
  });
  const { differences } = await runJudgeAndReport("lab", root, tasks, { a: 1 / 3, b: 1 / 3, c: 1 / 3 });
  assert.equal(
    differences.map(({ verdict }) => verdict),
    ["within-noise", "better", "within-noise", "within-noise", "within-noise"],
  );
});

test.run();
