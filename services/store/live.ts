import { z } from "zod";
import { encode } from "../../events/codec.ts";
import { LiveStep, LiveTools, type Step, withTexts } from "../../events/trajectory.ts";
import type { Grant } from "../../events/work.ts";
import { cutShort } from "../base/wording.ts";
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
const MAX_TOOLS_UNDER_WAY = 8;
const LiveNews = z.union([LiveStep, LiveTools]);

export interface LivePublisher {
  step(step: Step): void;
  underWay(tools: Step[]): void;
}

/** Sends an attempt's steps without waiting for the server. */
export function livePublisher(
  { nats, together }: Store,
  { run, task, call, generation, attempt }: Grant,
): LivePublisher {
  let [index, sentBytes, lastTools] = [0, 0, "[]"];
  const cut = (text: string) => cutShort(text, MAX_LIVE_TEXT_CHARS);
  function publish(news: object): void {
    const bytes = encode({ generation, attempt, ...news });
    sentBytes += bytes.length;
    void together().then(() => nats.isClosed() || nats.publish(subjects.live(run, task, call), bytes));
  }
  function send(news: object): void {
    if (sentBytes > MAX_LIVE_ATTEMPT_BYTES) return;
    publish(news);
    if (sentBytes <= MAX_LIVE_ATTEMPT_BYTES) return;
    if (lastTools !== "[]") publish({ underWay: [] });
    publish({ index: index++, step: NO_MORE });
  }
  return {
    step: (step) => send({ index: index++, step: withTexts(step, cut) }),
    underWay(tools) {
      const underWay = tools.slice(0, MAX_TOOLS_UNDER_WAY).map((tool) => withTexts(tool, cut));
      const before = lastTools;
      lastTools = JSON.stringify(underWay);
      if (lastTools !== before) send({ underWay });
    },
  };
}

type CallRef = { run: string; task: string; call: string };

/** What the server still holds of a call's recent attempts, and with `follow`, what is to come. */
export async function* liveNews(
  store: Store,
  { run, task, call }: CallRef,
  follow?: AbortSignal,
): AsyncGenerator<LiveStep | LiveTools> {
  try {
    for await (const { data } of readStream(store, streams.live, { subject: subjects.live(run, task, call), follow })) {
      const news = parsed(LiveNews, data);
      if (news) yield news;
    }
  } catch (error) {
    orAbsent(error);
  }
}

export async function* liveSteps(store: Store, call: CallRef, follow?: AbortSignal): AsyncGenerator<LiveStep> {
  for await (const news of liveNews(store, call, follow)) if ("step" in news) yield news;
}
