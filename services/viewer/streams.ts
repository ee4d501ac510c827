// The server-sent events that keep a page live.
import type { Context } from "hono";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { z } from "zod";
import { logFailure } from "../base/logger.ts";
import { following, rest } from "../base/signals.ts";
import { liveNews } from "../store/live.ts";
import { followForPage, type Listener } from "./following.ts";
import type { WatchedRuns } from "./watched-runs.ts";

/** However fast a run is written, a page hears of it no more often than this. */
const PULSE_MS = 300;

const Attempt = z.object({
  run: z.string(),
  task: z.string(),
  call: z.string(),
  generation: z.coerce.number(),
  attempt: z.coerce.number(),
});

/** A new `version` tells a page to ask again. It is null while the store does not answer. */
export interface Pulse {
  version: string | null;
}

function sending(context: Context, send: (stream: SSEStreamingApi, closed: AbortSignal) => Promise<void>): Response {
  return streamSSE(context, async (stream) => {
    const closing = following();
    stream.onAbort(() => closing.abort());
    // The page reconnects when a stream ends, and its other requests say what is wrong.
    await send(stream, closing.signal).catch(logFailure("debug", "a stream to a page ended"));
  });
}

export function pulses(context: Context, runs: WatchedRuns): Response {
  return sending(context, async (stream, closed) => {
    let changes = 0;
    let answers: boolean | undefined;
    let wake = () => {};
    const listener: Listener = {
      changed() {
        changes++;
        wake();
      },
      storeAnswers(now) {
        if (answers === now) return;
        answers = now;
        listener.changed();
      },
    };
    async function tell(): Promise<void> {
      let told = 0;
      do {
        if (told === changes)
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
        told = changes;
        await stream.writeSSE({
          data: JSON.stringify({ version: answers === false ? null : `${told}` } satisfies Pulse),
        });
      } while (await rest(PULSE_MS, closed));
    }
    closed.addEventListener("abort", () => wake());
    await Promise.all([tell(), followForPage(runs.source, context.req.query("run"), listener, closed)]);
  });
}

export async function steps(context: Context, runs: WatchedRuns): Promise<Response> {
  const { generation, attempt, ...call } = Attempt.parse(context.req.query());
  const { store } = await runs.open(call.run);
  return sending(context, async (stream, closed) => {
    for await (const step of liveNews(store, call, closed)) {
      if (step.generation === generation && step.attempt === attempt)
        await stream.writeSSE({ data: JSON.stringify(step) });
    }
  });
}
