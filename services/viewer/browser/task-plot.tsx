// One bar for each task, the worst first. It is one control, so that ten thousand tasks are one stop for the Tab key.
import { useState } from "preact/hooks";
import { sum } from "../../base/lists.ts";
import { confidenceText, percent, points } from "../../outputs/report/shares.ts";
import { go, taskLink } from "./address.ts";
import { type Answers, answerTo, useLive } from "./query.ts";
import { figure } from "./wording.ts";

type Comparison = Answers["comparison"];
export type RankedTask = Answers["ranking"]["items"][number];

/** Past this many tasks, equal neighbours are one block. */
const MAX_SEPARATE_BARS = 120;
/** A bar's width is at most these shares, of its own room and of the plot. */
const [OF_ROOM, OF_PLOT] = [0.76, 0.04];
/** Of the plot's height. A tie must still be seen. */
const MIN_BAR_HEIGHT = 0.012;
const REACHES = [0.1, 0.25, 0.5];
const PAGE_SHARE = 0.1;

export const sidesLink = ({ id, pass }: RankedTask) => taskLink(id, "sides", { pass });
export const toneOfGap = (gap: number | null) => (gap === null || gap === 0 ? "pending" : gap > 0 ? "ok" : "failed");

function barsOf({ levels }: Comparison["plot"], total: number) {
  const barWidth = Math.min(OF_ROOM, OF_PLOT * total);
  let next = 0;
  return levels.flatMap(({ value, count }) => {
    const start = next;
    next += count;
    if (total > MAX_SEPARATE_BARS) return [{ value, x: start, width: count }];
    return Array.from({ length: count }, (_, index) => ({
      value,
      x: start + index + (1 - barWidth) / 2,
      width: barWidth,
    }));
  });
}

function textOf({ id, difference, candidate, baseline }: RankedTask): string {
  if (difference === null) return `${id}: ${percent(candidate)}`;
  const scores = candidate === null ? "" : `, ${percent(candidate)} against ${percent(baseline)}`;
  return `${id}: ${points(difference)} points${scores}`;
}

function Picture({ plot, isCompared, total, rank }: Comparison & { total: number; rank?: number }) {
  const { levels, mean, interval } = plot;
  const ends = [...levels.map(({ value }) => value), interval?.low ?? 0, interval?.high ?? 0];
  const high = (isCompared && REACHES.find((reach) => ends.every((end) => Math.abs(end) <= reach))) || 1;
  const low = isCompared ? -high : 0;
  const y = (value: number) => (high - value) / (high - low);
  const tick = (value: number) => (isCompared ? points(value) : percent(value)).replace(".0", "");
  return (
    <>
      <div class="ticks" aria-hidden="true">
        {[high, (high + low) / 2, low].map((value) => (
          <small key={value}>{tick(value)}</small>
        ))}
      </div>
      <svg viewBox={`0 0 ${total} 1`} preserveAspectRatio="none" aria-hidden="true">
        {interval && (
          <rect class="interval" width={total} y={y(interval.high)} height={y(interval.low) - y(interval.high)} />
        )}
        {rank !== undefined && <rect class="picked" x={rank} width={1} height={1} />}
        <path class="zero" d={`M0 ${y(0)}H${total}`} />
        {barsOf(plot, total).map(({ value, x, width }) => {
          const height = Math.max(Math.abs(y(value) - y(0)), MIN_BAR_HEIGHT);
          const top = value === 0 ? y(0) - height / 2 : value > 0 ? y(0) - height : y(0);
          return (
            <rect key={x} class={`gap ${isCompared ? toneOfGap(value) : "active"}`} {...{ x, width, height }} y={top} />
          );
        })}
        {mean !== null && <path class="mean" d={`M0 ${y(mean)}H${total}`} />}
      </svg>
    </>
  );
}

export function TaskPlot({ comparison }: { comparison: Comparison }) {
  const { launch, plot, isCompared, pageSize } = comparison;
  const total = sum(plot.levels.map(({ count }) => count));
  const [rank, setRank] = useState<number>();
  const pageOf = (place = 0) => Math.floor(place / pageSize) + 1;
  const { answer } = useLive("ranking", { launch, page: pageOf(rank) });
  const task = rank !== undefined && answer?.page === pageOf(rank) ? answer.items[rank % pageSize] : undefined;
  const within = (place: number) => Math.min(Math.max(place, 0), total - 1);

  function rankUnder({ currentTarget, clientX }: PointerEvent): number {
    const { left = 0, width = 1 } = (currentTarget as Element).querySelector("svg")?.getBoundingClientRect() ?? {};
    return within(Math.floor(((clientX - left) / width) * total));
  }
  async function open(place: number): Promise<void> {
    const found = (await answerTo("ranking", { launch, page: pageOf(place) }))?.items[place % pageSize];
    if (found) go(sidesLink(found));
  }
  function hear(event: KeyboardEvent): void {
    const leap = Math.ceil(total * PAGE_SHARE);
    const steps = {
      ArrowLeft: -1,
      ArrowDown: -1,
      ArrowRight: 1,
      ArrowUp: 1,
      PageDown: -leap,
      PageUp: leap,
      Home: -total,
      End: total,
    };
    const step = Object.entries(steps).find(([key]) => key === event.key)?.[1];
    if (event.key === "Enter") void open(rank ?? 0);
    if (step === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    // Anywhere else the arrows move through the log.
    event.stopPropagation();
    setRank((place = 0) => within(place + step));
  }

  if (total === 0) return null;
  return (
    <section>
      <h2>
        {isCompared ? "Each task’s difference, in points" : "Each task’s score"}
        <small>{`The dashed line is the mean${plot.interval ? `, and the band its ${confidenceText(plot.confidence)} interval` : ""}`}</small>
      </h2>
      <div
        class="task-plot"
        role="slider"
        tabIndex={0}
        aria-label="Tasks, the worst first. Enter opens one."
        aria-valuemin={1}
        aria-valuemax={total}
        aria-valuenow={(rank ?? 0) + 1}
        aria-valuetext={task && textOf(task)}
        onFocus={() => setRank((place = 0) => place)}
        onKeyDown={hear}
        onPointerDown={(event) => setRank(rankUnder(event))}
        onPointerMove={(event) => setRank(rankUnder(event))}
        // A finger hides what it picks, so it only picks.
        onPointerUp={(event) => event.pointerType === "mouse" && event.button === 0 && open(rankUnder(event))}
      >
        <Picture {...comparison} {...{ total, rank }} />
      </div>
      <p class="picked-task">
        {rank === undefined && <span class="faint">Pick a bar, or use the arrow keys and Enter.</span>}
        {rank !== undefined && <span class="faint">{`${figure(rank + 1)} of ${figure(total)}`}</span>}
        {task && <a href={sidesLink(task)}>{textOf(task)}</a>}
      </p>
    </section>
  );
}
