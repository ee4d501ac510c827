// The server-sent events that keep a page live.
import type { Context } from "hono";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { z } from "zod";
import { logFailure } from "../base/logger.ts";
import { following, rest } from "../base/signals.ts";
import { liveNews } from "../store/live.ts";
import { versionOf } from "./watched-run.ts";
import type { WatchedRuns } from "./watched-runs.ts";

/** However fast a run is written, a page hears of it no more often than this. */
const PULSE_MS = 300;
/** Workers and launches can vanish with no event, so a page also looks again this often. */
const REFRESH_MS = 5_000;
const STORE_SILENCE_MS = 2_000;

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

async function versionNow(runs: WatchedRuns, name: string | undefined): Promise<string> {
  const listings = (await runs.list()).filter(({ run }) => run === (name ?? run));
  return [Math.floor(Date.now() / REFRESH_MS), listings.length, listings[0] && versionOf(listings[0])].join(" ");
}

export function pulses(context: Context, runs: WatchedRuns): Response {
  return sending(context, async (stream, closed) => {
    let last: Pulse["version"] | undefined;
    async function tell(version: Pulse["version"]): Promise<void> {
      if (version !== last) await stream.writeSSE({ data: JSON.stringify({ version } satisfies Pulse) });
      last = version;
    }
    do {
      const silence = setTimeout(tell, STORE_SILENCE_MS, null);
      const version = await versionNow(runs, context.req.query("run")).catch(
        logFailure("debug", "cannot list the runs"),
      );
      clearTimeout(silence);
      await tell(version ?? null);
    } while (await rest(PULSE_MS, closed));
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
