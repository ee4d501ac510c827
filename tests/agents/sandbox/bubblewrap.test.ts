import { join } from "node:path";
import * as assert from "uvu/assert";
import { whyUncapped } from "../../../services/agents/sandbox/caps.ts";
import { keepPrivate } from "../../../services/agents/sandbox/private-paths.ts";
import { needs } from "../../support/programs.ts";
import { testCaps } from "./caps.ts";
import { testEndings } from "./endings.ts";
import { testFiles } from "./files.ts";
import { testNetwork } from "./network.ts";
import { plant, scriptIn } from "./planted.ts";

const test = needs("bwrap", "curl", "git", "pgrep");
const place = { settings: { sandbox: "auto" } };
const sandboxed = scriptIn(place);

for (const part of [testEndings, testFiles, testNetwork]) part(test, place);
const uncapped = await whyUncapped();
if (uncapped && process.env.CI !== "true") console.log(`Skipping the tests of caps: ${uncapped}`);
else testCaps(test, place);

test("a program in the home is found through links, with its interpreter and without its neighbours", async () => {
  const home = plant({
    ".local/bin/agent": "-> ../../prefix/lib/node_modules/agent/cli",
    ".local/bin/other": "MARK",
    "prefix/lib/node_modules/agent/cli": "#!/usr/bin/env tongue\n",
    "prefix/lib/node_modules/helper/word": "from a package\n",
    "prefix/etc/npmrc": "MARK",
    ".manager/shims/tongue": '#!/bin/sh\nexec "$(dirname "$0")/../versions/1/bin/tongue"\n',
    ".manager/versions/1/bin/tongue": '#!/bin/sh\ncd "$REAL"; cat prefix/lib/*/helper/word; grep -rl "MAR[K]" .; :\n',
    ".manager/versions/project/rubric.yaml": "MARK",
    ".manager/token": "MARK",
  });
  keepPrivate([join(home, ".manager/versions/project")]);
  const PATH = `${home}/.local/bin:${home}/.manager/shims:/usr/bin:/bin`;
  const settings = { command: ["agent"], env: ["REAL"] };
  const { reply, ending } = await sandboxed("", { settings, environment: { HOME: home, REAL: home, PATH } }).run();
  assert.equal([ending, reply], [{ kind: "finished" }, "from a package\n"]);
});

test.run();
