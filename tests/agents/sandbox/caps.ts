// What every sandbox that confines promises of memory and processes.
import * as assert from "uvu/assert";
import { scriptIn } from "./planted.ts";

export function testCaps(test, place) {
  const sandboxed = scriptIn(place);

  test("a process is stopped at the memory cap, and is told so", async () => {
    const holding = (megabytes) => `head -c ${megabytes}m /dev/zero | tail -n 1 >/dev/null`;
    const script = `${holding(16)} && echo small && ${holding(400)} && echo large`;
    const { reply, ending } = await sandboxed(script, { settings: { caps: { memoryMb: 96 } } }).run();
    assert.is(reply, "small\n");
    assert.match(ending.message, "memory cap of 96 MB");
  });

  test("no more processes start than the cap allows", async () => {
    const script = "n=0; while [ $((n += 1)) -le 100 ]; do sleep 60 & echo; done";
    const { reply, ending } = await sandboxed(script, { settings: { caps: { processes: 20 } } }).run();
    assert.ok(reply.length >= 19 && reply.length < 40, `${reply.length} started`);
    assert.is(ending.kind, "failed");
  });
}
