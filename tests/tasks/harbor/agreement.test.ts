import { join } from "node:path";
import * as assert from "uvu/assert";
import { harborPython, needsHarbor } from "../../support/harbor-python.ts";
import { compareWithHarbor } from "./agreement.ts";
import { writeHarborTasks } from "./fixtures.ts";
import { CASES, GRID } from "./variations.ts";

const test = needsHarbor();

test("valid and invalid tasks are read as Harbor's models read them", async () => {
  // tests/bench/harbor-tasks.ts takes the whole grid.
  const tasks = [...CASES, ...GRID.filter((_, index) => index % 5 === 0)];
  const root = writeHarborTasks({ ...tasks });
  const results = await compareWithHarbor(
    harborPython(),
    tasks.map((_, index) => join(root, String(index))),
  );
  const found = results.flatMap(({ differences }, index) =>
    differences.map((line) => `${JSON.stringify(tasks[index])}: ${line}`),
  );
  assert.is(found.join("\n"), "");
  const share = (test) => results.filter(test).length / results.length;
  assert.ok(share(({ cause }) => !cause) > 0.25 && share(({ isValid }) => !isValid) > 0.25);
});

test.run();
