import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { useTools } from "../agents/builtin-calls.ts";
import { CLIS, callCli } from "../agents/cli/clis.ts";
import { inOrder } from "../support/model-server.ts";
import { needs } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";
import { writeWithPandoc } from "./office.ts";

const test = needs("pandoc", "bwrap", "rg", ...Object.values(CLIS).map(({ program }) => program));
const COMMAND = "read-doc input/memo.docx";
const files = {};

test.before(async () => {
  files["input/memo.docx"] = readFileSync(await writeWithPandoc(join(scratch(), "memo.docx"), "Close on Friday."));
});

for (const [kind, cli] of Object.entries(CLIS)) {
  test(`${kind} finds read-doc in its sandbox`, async () => {
    const { requests } = await callCli(kind, inOrder(cli.shell(COMMAND), { text: "Done." }), { files });
    assert.match(requests.at(-1).toolResults.join("\n"), "Close on Friday.");
  });
}

test("the built-in agent finds read-doc in its sandbox", async () => {
  const { uses } = await useTools([["bash", { command: COMMAND }]], { files, settings: { sandbox: "auto" } });
  assert.is(uses[0].output, "Close on Friday.\n");
});

test.run();
