import { setTimeout as sleep } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { commandAgent } from "../../services/agents/command/command-agent.ts";
import { runWithinFolders } from "../../services/worker/folder-watch.ts";
import { isRunning, prepareScript } from "../agents/calls.ts";
import { needs } from "../support/programs.ts";

const MEBIBYTE = 2 ** 20;
const SMALL = { bytes: 4 * MEBIBYTE, entries: 100 };

test("an agent that writes too much is stopped, whichever of its folders holds it", async () => {
  const write = (...folders) => folders.map((folder) => `head -c 3000000 /dev/urandom > "${folder}/part"`).join(";");
  const causes = [
    [write("output", "$HOME"), /wrote more than 4 MiB/],
    [write("$TMPDIR", "."), /wrote more than 4 MiB/],
    ["mkdir -p a/b; cd a/b; touch $(seq 200)", /wrote more than 100 files and folders/],
  ];
  await Promise.all(
    causes.map(async ([script, words]) => {
      const { call, read } = prepareScript(
        `echo $$ > pid; echo '{"usd":2}' > $HARNESS2_USAGE_FILE; ${script}; sleep 99`,
      );
      const { ending, spend } = await runWithinFolders(commandAgent, call, SMALL);
      assert.is(ending.failure, "error");
      assert.match(ending.message, words);
      assert.is(spend.usd, 2);
      assert.not.ok(isRunning(read("pid")));
    }),
  );
});

test("inputs, holes, second names and what a link leads to do not count", async () => {
  const many = Array.from({ length: 200 }, (_, index) => [`input/${index}`, Buffer.alloc(30_000, 1)]);
  const script =
    "truncate -s 1T holes; head -c 3000000 /dev/urandom > a; ln a b; ln -s . loop; ln -s /usr usr; sleep 1";
  const { call } = prepareScript(script, { files: Object.fromEntries(many) });
  await sleep(5);
  assert.equal((await runWithinFolders(commandAgent, call, SMALL)).ending, { kind: "finished" });
});

test("an agent that floods its output is stopped", async () => {
  const { ending } = await prepareScript("yes >&2").run();
  assert.equal([ending.failure, ending.message], ["error", "sh printed more than 256 MB and was stopped"]);
});

test("a stop from outside is still an interruption", async () => {
  const { call, abort } = prepareScript("sleep 99");
  const result = runWithinFolders(commandAgent, call, SMALL);
  abort();
  assert.is((await result).ending.failure, "interrupted");
});

test.run();

const sandboxed = needs("bwrap", "fallocate");

sandboxed("the sandbox's folders in memory have one limit between them", async () => {
  const script = "fallocate -l 400M /tmp/a && fallocate -l 400M /dev/shm/a && fallocate -l 230M /a && sleep 99";
  const { ending } = await prepareScript(script, { settings: { sandbox: "auto" } }).run();
  assert.match(ending.message, /^sh wrote more than 1 GiB to \/tmp.*\$TMPDIR$/);
  const modest = prepareScript("fallocate -l 9M /tmp/a && sleep 0.6", { settings: { sandbox: "auto" } });
  assert.equal((await modest.run()).ending, { kind: "finished" });
});

sandboxed.run();
