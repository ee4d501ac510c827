import { test } from "uvu";
import * as assert from "uvu/assert";
import { encode } from "../../events/codec.ts";
import { digestOf } from "../../events/digest.ts";
import { TASKS } from "../../services/projections/citations.ts";

test("all that a task's container names is cited as grading material, so that an export holds it", () => {
  const named = ["context", "files", "verifier", "solution"].map((name) => digestOf(name));
  const [context, files, verifier, solution] = named;
  const plain = { variables: {}, env: [], hosts: [], caps: {}, collect: [], artifacts: [] };
  const container = { ...plain, image: { context, buildSeconds: 1 }, files, verifier, solution };
  const task = { id: "default/a", domain: "default", request: digestOf(1), input: digestOf(2), container };
  const cited = TASKS.citedWithin(encode([task]), "the tasks");
  assert.equal(
    cited.filter(({ kind }) => kind.isGrading).map(({ digest }) => digest),
    named,
  );
});

test.run();
