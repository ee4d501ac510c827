import * as assert from "uvu/assert";
import { needs } from "../../support/programs.ts";
import { CLIS, callCli, processesOf } from "./clis.ts";

const AT_ONCE = { "retry-after-ms": "10" };
const FAULTS = [
  ["a 401", { status: 401 }, "credentials", /401/],
  ["a 429", { status: 429, headers: AT_ONCE }, "rate-limit", /429/],
  ["a cut stream", { text: "Half of this answer never arrives.", cut: true }, "error", /./],
  ["an empty answer", { text: "" }, "error", /empty answer/],
];
/** The deadline must leave the CLI time to start and ask, even on a busy machine. */
const HANG_SECONDS = { opencode: 45, codex: 8, "claude-code": 8 };

export function testFaults(kind) {
  const test = needs("bwrap", CLIS[kind].program);
  for (const [name, step, failure, message] of FAULTS) {
    test(`${kind}: ${name} is a failure of kind ${failure}`, async () => {
      // OpenCode would retry a cut stream for a minute, and only a refusal can tell it to hurry.
      let asked = 0;
      const hurried = () => kind === "opencode" && step.cut && asked++ > 0;
      const { ending, requests, left } = await callCli(kind, () =>
        hurried() ? { status: 500, headers: AT_ONCE } : step,
      );
      assert.is(ending.failure, failure, JSON.stringify(ending));
      assert.match(ending.message, message);
      assert.ok(requests.length > 0);
      assert.equal(left, []);
    });
  }

  test(`${kind}: a hang ends at the deadline`, async () => {
    let running = [];
    const hang = (_, { call }) => {
      running = processesOf(call);
      return { hang: true };
    };
    const { ending, spend, left } = await callCli(kind, hang, { settings: { timeoutSeconds: HANG_SECONDS[kind] } });
    assert.equal(ending, { kind: "stopped", limit: "timeoutSeconds" });
    assert.ok(running.length > 0, "the CLI was waiting for the model");
    assert.ok(spend.unknown);
    assert.equal(left, []);
  });
  test.run();
}
