import { useClock } from "./clock.ts";
import { callLink } from "./flow.tsx";
import { attemptBadge, type Call, costText, duration, type Pass, skippedIn } from "./wording.ts";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

function timeOf({ reusedFrom, attempts, opened, ended }: Call, end: number): string {
  if (reusedFrom !== null) return "reused";
  return attempts.at(-1)?.status === "interrupted" ? "cut off" : duration((ended?.time ?? end) - opened.time);
}

export function Timeline({ pass, time, isRunning }: { pass: Pass; time: number; isRunning: boolean }) {
  const now = useClock(isRunning);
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
                        class={`bar ${attemptBadge(attempt).tone}`}
                        style={across(attempt.claimed.time, attempt.ended?.time)}
                        title={`Attempt ${attempt.attempt} on ${attempt.worker}: ${attemptBadge(attempt).text}`}
                      />
                    ))}
                </span>
                <span class="number faint">{timeOf(call, end)}</span>
                <span class="number faint wide-only">{call.cost.calls > 0 && costText(call.cost)}</span>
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
