import { encode } from "../../events/codec.ts";
import { LiveStep, type Step, withTexts } from "../../events/trajectory.ts";
import type { Grant } from "../../events/work.ts";
import { startOf } from "../base/wording.ts";
import type { Store } from "./connection.ts";
import { orAbsent } from "./errors.ts";
import { streams, subjects } from "./names.ts";
import { readStream } from "./reading.ts";
import { parsed } from "./work.ts";

const MAX_LIVE_TEXT_CHARS = 4_000;
/** So that an agent that floods does not push the other calls out of the stream. */
const MAX_LIVE_ATTEMPT_BYTES = 2 * 1024 ** 2;
const NO_MORE: Step = {
  type: "note",
  text: "The live view ends here. The whole trajectory is stored when the call ends.",
};

/** Sends an attempt's steps without waiting for the server. */
export function livePublisher(
  { nats, together }: Store,
  { run, task, call, generation, attempt }: Grant,
): (step: Step) => void {
  let [index, sentBytes] = [0, 0];
  const cut = (text: string) => (text.length > MAX_LIVE_TEXT_CHARS ? `${startOf(text, MAX_LIVE_TEXT_CHARS)}…` : text);
  function send(step: Step): void {
    const bytes = encode({ generation, attempt, index: index++, step });
    sentBytes += bytes.length;
    void together().then(() => nats.isClosed() || nats.publish(subjects.live(run, task, call), bytes));
  }
  return (step) => {
    if (sentBytes > MAX_LIVE_ATTEMPT_BYTES) return;
    send(withTexts(step, cut));
    if (sentBytes > MAX_LIVE_ATTEMPT_BYTES) send(NO_MORE);
  };
}

/** The steps of a call's recent attempts that the server still holds, and with `follow`, those to come. */
export async function* liveSteps(
  store: Store,
  { run, task, call }: { run: string; task: string; call: string },
  follow?: AbortSignal,
): AsyncGenerator<LiveStep> {
  try {
    for await (const { data } of readStream(store, streams.live, { subject: subjects.live(run, task, call), follow })) {
      const step = parsed(LiveStep, data);
      if (step) yield step;
    }
  } catch (error) {
    orAbsent(error);
  }
}
