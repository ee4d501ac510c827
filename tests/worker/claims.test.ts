import { EventEmitter, on } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { INTERRUPTED } from "../../services/agents/ending.ts";
import { answers, inbox } from "../../services/store/work.ts";
import { withoutCall } from "../../services/worker/attempt.ts";
import { Claims } from "../../services/worker/claims.ts";

test("a call that ends while it waits for a slice leaves no wait behind", async () => {
  const coordinator = new EventEmitter();
  answers.receive = async function* () {
    for await (const [answer] of on(coordinator, "answer")) yield answer;
  };
  inbox.send = async (_store, _run, { type, claim }) => {
    if (type === "claimCall") coordinator.emit("answer", { type: "granted", claim, sliced: true });
  };
  const claims = new Claims({}, { worker: "w", attached: false });
  void claims.listen(new AbortController().signal);
  let asked: Promise<number | undefined> | undefined;
  let stopWaiting = () => {};
  await claims.pursue({ run: "r", launch: 1 }, {}, async (_grant, _stopped, slices) => {
    asked = slices.ask({ usedUsd: 0, leastUsd: 1, wantedUsd: 2 });
    stopWaiting = () => slices.hear({ slice: 1, usd: null });
    return withoutCall(INTERRUPTED);
  });
  const granted = await Promise.race([asked, nextTurn("still waiting")]);
  stopWaiting();
  assert.is(granted, undefined);
});

test.run();
