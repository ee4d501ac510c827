import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/wait.ts";

const LEND_AND_CLOSE = `
const { FolderLender } = await import("./services/agents/attempt-folders.ts");
const lender = new FolderLender();
console.log(await lender.lend(async ({ root }) => root));
await lender.close();`;

test("a slow removal does not keep the process, and is finished after it", async () => {
  const folder = scratch();
  const [rm, go] = [join(folder, "rm"), join(folder, "go")];
  writeFileSync(rm, `#!/bin/sh\nwhile [ -d "${folder}" ] && [ ! -e "${go}" ]; do sleep 0.1; done\nexec /bin/rm "$@"\n`);
  chmodSync(rm, 0o755);
  const { stdout: lent } = await execa("node", ["--import", "tsx", "--input-type=module", "-e", LEND_AND_CLOSE], {
    env: { PATH: `${folder}:${process.env.PATH}` },
    timeout: 60_000,
  });
  assert.ok(existsSync(lent));
  writeFileSync(go, "");
  await until(() => !existsSync(lent), "the folder to be removed");
});

test.run();
