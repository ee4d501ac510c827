import { useLayoutEffect, useRef } from "preact/hooks";
import type { LitMachine } from "../machine-views.ts";
import { go, here, param, place } from "./address.ts";
import { Empty, Loaded, Notice, Tabs } from "./parts.tsx";
import { useFixed, useLive } from "./query.ts";
import { capital } from "./wording.ts";

/** Scrolls only the chart's own frame, and only if the state is not in it. */
function keepInSight(frame: HTMLElement, state: Element): void {
  const [outer, inner] = [frame.getBoundingClientRect(), state.getBoundingClientRect()];
  const gap = (start: "left" | "top", end: "right" | "bottom") =>
    inner[start] >= outer[start] && inner[end] <= outer[end]
      ? 0
      : (inner[start] + inner[end] - outer[start] - outer[end]) / 2;
  frame.scrollBy(gap("left", "right"), gap("top", "bottom"));
}

function Chart({ svg, lit }: { svg: string; lit: LitMachine }) {
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    for (const shape of frame.current?.querySelectorAll<SVGElement>(".state, .transition") ?? []) {
      const isIn = lit.active.includes(shape.dataset.state ?? "");
      shape.classList.toggle("active", isIn && !lit.stopped);
      shape.classList.toggle("stopped", isIn && Boolean(lit.stopped));
      shape.classList.toggle("taken", lit.taken.includes(shape.dataset.transition ?? ""));
    }
  });
  useLayoutEffect(() => {
    if (!frame.current) return;
    // The style sheet gives the frame what is left of the window below this.
    frame.current.style.setProperty("--above", `${frame.current.getBoundingClientRect().top + scrollY}px`);
    const states = [...frame.current.querySelectorAll<SVGElement>(".state:is(.active, .stopped)")];
    const innermost = states.toSorted((a, b) => a.getBoundingClientRect().height - b.getBoundingClientRect().height)[0];
    if (innermost) keepInSight(frame.current, innermost);
  }, [svg, lit.seq, lit.id, param("size")]);
  // The picture is drawn from the machine's definition, and holds nothing of any run.
  return <div class="chart" ref={frame} dangerouslySetInnerHTML={{ __html: svg }} />;
}

function Machine({ lit }: { lit: LitMachine }) {
  return (
    <section class="machine" data-machine={lit.machine}>
      <h2>{capital(lit.id)}</h2>
      <p class="legend">
        <span class={`in-state ${lit.stopped ? "stopped" : ""}`}>
          {lit.stopped ? `${lit.stopped}; it had come to ${lit.state}` : lit.state}
        </span>
        <span class="by-event">{`${lit.event}, event ${lit.seq}`}</span>
      </p>
      <Loaded asked={useFixed("chart", { machine: lit.machine })}>{({ svg }) => <Chart svg={svg} lit={lit} />}</Loaded>
    </section>
  );
}

function Sizes() {
  const isFull = param("size") === "full";
  return (
    <Tabs
      quiet
      label="Size"
      tabs={[
        ["Fit", here({ size: undefined }), !isFull],
        ["Full size", here({ size: "full" }), isFull],
      ]}
    />
  );
}

export function RunMachine() {
  const { answer: own } = useLive("ownMachine");
  return (
    <>
      {own && <Machine lit={own} />}
      <Loaded asked={useLive("runMachine")}>
        {(lit) => lit && <Machine lit={own ? { ...lit, id: "its latest launch" } : lit} />}
      </Loaded>
    </>
  );
}

export function TaskMachines() {
  const of = param("of");
  return (
    <Loaded asked={useLive("taskMachines", { task: place.value.task, pass: param("pass"), of })}>
      {({ task, other, others, fault }) => (
        <>
          {fault && <Notice tone="failed">{`The machines stop here: ${fault}`}</Notice>}
          <div class="tools">
            <select
              aria-label="Machine"
              value={of ?? "task"}
              onChange={({ currentTarget }) =>
                go(here({ of: currentTarget.value === "task" ? undefined : currentTarget.value }))
              }
            >
              <option value="task">The task, and the machine that moved last</option>
              {of !== undefined && !other && <option value={of}>{`${of}: not started`}</option>}
              {[...new Set(others.map(({ machine }) => machine))].map((kind) => (
                <optgroup key={kind} label={`${capital(kind)}s`}>
                  {others
                    .filter(({ machine }) => machine === kind)
                    .map(({ id, state }) => (
                      <option key={id} value={id}>{`${id}: ${state}`}</option>
                    ))}
                </optgroup>
              ))}
            </select>
            <Sizes />
          </div>
          <div class={`machines ${param("size") === "full" ? "" : "fitted"}`}>
            {task && of === undefined && <Machine key={task.machine} lit={task} />}
            {other && <Machine key={other.machine} lit={other} />}
          </div>
          {of !== undefined && !other && <Empty title="This machine has not started" />}
        </>
      )}
    </Loaded>
  );
}
