import * as assert from "uvu/assert";
import { isolatedSuite, smallDisk } from "../../coordinator/cluster/hosts.ts";
import { newProject } from "../../support/project.ts";

const test = isolatedSuite();

/** The first rollout of one task writes until it is stopped or the disk is full. */
const GREEDY = `if [ "$HARNESS2_TASK $HARNESS2_LABEL" = "tax/greedy base1" ]; then
  while head -c 8M /dev/zero >> "$TMPDIR/log"; do sleep 0.05; done; exit 1
fi
exec bash "$(dirname "$0")/agent.sh" "$1"`;

test("an agent that would fill the disk fails alone, and the run goes on", async () => {
  const disk = smallDisk(700);
  const solver = { command: ["bash", "./greedy.sh", "./agent.sh"], env: ["SCRIPT_ADDRESS"] };
  const project = await newProject({
    tasks: ["tax/greedy", "tax/modest"],
    settings: { agents: { solver } },
    files: { "greedy.sh": GREEDY },
  });
  const { all } = await project.cli(["run"], { env: { ...project.environment(), TMPDIR: disk.path }, all: true });
  const events = await project.events();
  const failures = events.filter(({ type, data }) => type === "call.ended" && data.outcome?.kind === "failed");
  assert.equal(
    failures.map(({ task }) => task),
    ["tax/greedy"],
    all,
  );
  assert.match(failures[0].data.outcome.message, /^the agent wrote \d+ MiB, more than the disk has left/);
  const ended = events.filter(({ type }) => type === "task.ended");
  assert.is(ended.length, 2, all);
  assert.is(ended.find(({ task }) => task === "tax/modest").data.status, "ok");
});

test.run();
