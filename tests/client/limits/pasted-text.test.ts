import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseFrontMatter } from "../../../services/harness/front-matter.ts";
import { parseHooks } from "../../../services/harness/hooks.ts";
import { readUserRubric } from "../../../services/tasks/user-rubric.ts";
import { scratch } from "../../support/scratch.ts";

test("stray spaces do not keep a hook from matching", () => {
  const matcherOf = (matcher) =>
    parseHooks(JSON.stringify({ PreToolUse: [{ matcher, hooks: [{ type: "command", command: "true" }] }] }))
      .PreToolUse[0].matcher;
  assert.equal([" Bash ", "Read | Write\u00a0", " * ", " "].map(matcherOf), ["Bash", "Read|Write", ".*", ".*"]);
});

test("a no-break space is named where it breaks a rubric or a skill, and is kept in their prose", async () => {
  const folder = scratch();
  const rubricOf = (item) => {
    writeFileSync(join(folder, "rubric.yaml"), `criteria:\n  ${item}\n`);
    return readUserRubric(folder, "");
  };
  for (const item of ["- text:\u00a0It is 5 km", "-\u00a0text: It is 5 km"]) {
    assert.match((await rubricOf(item)).problem, /rubric\.yaml:2: has a no-break space/);
  }
  assert.equal((await rubricOf("- text: It is 5\u00a0km")).criteria[0].conditions, ["It is 5\u00a0km"]);
  assert.match(parseFrontMatter("---\nname: a\ndescription:\u00a0Sums\n---\n").problems[0], /no-break space/);
  assert.is(parseFrontMatter("---\ndescription: 5\u00a0km\n---\n").description, "5\u00a0km");
});

test.run();
