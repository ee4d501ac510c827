// Real agents in a task's container, against a scripted model. This shows wiring, never a gain.
import * as assert from "uvu/assert";
import { CLIS, KEY, PRICE } from "../agents/cli/clis.ts";
import { podman } from "../support/containers.ts";
import { inOrder, startModelServer } from "../support/model-server.ts";
import { needs } from "../support/programs.ts";
import { harborProject } from "./tasks.ts";

const test = needs("podman", "claude");

const HARNESS = {
  "harness/system.md": "SYSTEM_MARK\n",
  "harness/scripts/greet.sh": "#!/bin/sh\necho hello > hello.txt\n",
  "harness/scripts/remark.sh": `#!/bin/sh\necho '{"additionalContext": "REMARK_MARK"}'\n`,
  "harness/hooks.json": JSON.stringify({
    hooks: {
      PostToolUse: [{ matcher: "bash", hooks: [{ type: "command", command: "sh harness/scripts/remark.sh" }] }],
    },
  }),
};
const LOOK =
  "harness/scripts/greet.sh; ls /tests /solution; env; cat /proc/*/environ /proc/*/cmdline | tr '\\0' ' '; echo LOOKED_$((1 + 1))";

async function solve(solver, steps, task = {}) {
  const server = await startModelServer(inOrder(...steps, { text: "Done." }));
  try {
    const agents = { solver: { ...solver, baseUrl: server.baseUrl, apiKeyEnv: "MODEL_KEY", price: PRICE } };
    const project = await harborProject(
      { greet: task },
      { files: HARNESS, settings: { agents }, variables: { MODEL_KEY: KEY } },
    );
    const { stdout, stderr } = await project.cli(["eval", "--repeats", "1", "--json"]);
    const { arms } = JSON.parse(stdout);
    assert.is(arms[0].score, 1, stdout + stderr);
    assert.ok(arms[0].usd > 0);
    const last = server.requests.at(-1);
    for (const mark of ["SYSTEM_MARK", "REMARK_MARK", "LOOKED_2", "cannot access '/tests'"])
      assert.match(last.raw, mark);
    assert.not.match(last.raw, KEY);
    assert.equal(podman().leftovers(), []);
    return last;
  } finally {
    await server.close();
  }
}

test("the built-in agent's tools work in the container, with its user's rights", async () => {
  const steps = [
    ["bash", { command: `${LOOK}; cp hello.txt ~` }],
    ["write", { path: "/tmp/notes/a.txt", content: "one two\n" }],
    ["edit", { path: "/tmp/notes/a.txt", old: "two", new: "three" }],
    ["search", { pattern: "thr", path: "/tmp/notes" }],
    ["read", { path: "/home/dev/hello.txt" }],
    ["list", {}],
    ["write", { path: "/etc/passwd", content: "" }],
  ].map(([tool, args]) => ({ tool, args }));
  const task = {
    "task.toml": '[agent]\nuser = "dev"\n[environment]\nworkdir = "/tmp"',
    "tests/test.sh": "grep -c hello /tmp/hello.txt > /logs/verifier/reward.txt",
  };
  const { toolResults } = await solve({ model: "openai-compatible/scripted" }, steps, task);
  const [found, read, listed, refused] = toolResults.slice(3).map((result) => JSON.stringify(result));
  assert.match(found, "notes/a.txt:1: one three");
  assert.match(read, "hello");
  assert.match(listed, "hello.txt (6 bytes)");
  assert.match(refused, "permission denied");
});

test("an agent CLI is lent to an image that lacks it and Node", async () => {
  const { model, shell } = CLIS["claude-code"];
  await solve({ kind: "claude-code", model }, [shell(LOOK)]);
});

test.run();
