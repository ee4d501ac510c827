import { useEffect, useState } from "preact/hooks";
import { param } from "./address.ts";
import { callLink } from "./flow.tsx";
import { type Call, costText, duration, outcomeBadge, type Pass, skippedIn } from "./wording.ts";

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const TICK_MS = 1_000;

function useClock(isTicking: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = isTicking ? setInterval(() => setNow(Date.now()), TICK_MS) : undefined;
    return () => clearInterval(timer);
  }, [isTicking]);
  return isTicking ? now : 0;
}

function toneOf({ status, outcome }: Call["attempts"][number]): string {
  if (status === "running") return "active";
  if (status === "interrupted") return "warn";
  return outcome ? outcomeBadge(outcome).tone : "failed";
}

export function Timeline({ pass, time, isRunning }: { pass: Pass; time: number; isRunning: boolean }) {
  const now = useClock(isRunning && param("at") === undefined);
  const [start, end] = [pass.opened.time, pass.ended?.time ?? Math.max(time, now)];
  const length = Math.max(end - start, 1);
  const across = (from: number, to = end) => ({
    left: `${(100 * (from - start)) / length}%`,
    width: `${(100 * (Math.min(to, end) - from)) / length}%`,
  });
  const groups = [...new Set(["base", ...(pass.inputs.modes ?? []), ...pass.calls.map(({ mode }) => mode)])];
  return (
    <div class="timeline">
      <div class="span axis">
        <span />
        <span class="track">
          {TICKS.map((share) => (
            <small key={share}>{duration(length * share)}</small>
          ))}
        </span>
      </div>
      {groups.map((group) => (
        <div key={group} class="spans">
          {pass.calls
            .filter(({ mode }) => mode === group)
            .map((call) => (
              <a key={call.id} class="row span" href={callLink(pass, call.id)}>
                <span>{call.id}</span>
                <span class="track">
                  <i class="wait" style={across(call.opened.time, call.ended?.time)} />
                  {call.reusedFrom === null &&
                    call.attempts.map((attempt) => (
                      <i
                        key={attempt.attempt}
                        class={`bar ${toneOf(attempt)}`}
                        style={across(attempt.claimed.time, attempt.ended?.time)}
                        title={`Attempt ${attempt.attempt} on ${attempt.worker}: ${attempt.status}`}
                      />
                    ))}
                </span>
                <span class="number faint">
                  {call.reusedFrom === null ? duration((call.ended?.time ?? end) - call.opened.time) : "reused"}
                </span>
                <span class="number faint wide-only">{costText(call.cost)}</span>
              </a>
            ))}
        </div>
      ))}
      {skippedIn(pass).map((sentence) => (
        <p key={sentence}>{sentence}</p>
      ))}
      <p class="faint">A bar is an attempt on a worker. A thin line is time spent waiting for one.</p>
    </div>
  );
}
