import { useLayoutEffect, useRef } from "preact/hooks";
import type { LitMachine } from "../machine-views.ts";
import { go, here, param, place } from "./address.ts";
import { Empty, Loaded, Notice, Tabs } from "./parts.tsx";
import { useFixed, useLive } from "./query.ts";
import { capital } from "./wording.ts";

/** In pixels, so that the arrows into a state are seen with it. */
const SURROUNDINGS = 60;

/** Scrolls only the chart's own frame, and no further than it must. */
function keepInSight(frame: HTMLElement, state: Element): void {
  const [outer, inner] = [frame.getBoundingClientRect(), state.getBoundingClientRect()];
  const gap = (start: "left" | "top", end: "right" | "bottom") =>
    Math.min(inner[start] - outer[start] - SURROUNDINGS, 0) || Math.max(inner[end] - outer[end] + SURROUNDINGS, 0);
  frame.scrollBy(gap("left", "right"), gap("top", "bottom"));
}

/** Where several do not fit together, the one nearest to the last transition stays. */
function showActiveStates(frame: HTMLElement): void {
  const arrow = frame.querySelector(".taken .arrow-head")?.getBoundingClientRect() ?? frame.getBoundingClientRect();
  const distance = (state: Element) => {
    const { x, y } = state.getBoundingClientRect();
    return Math.hypot(x - arrow.x, y - arrow.y);
  };
  const states = [...frame.querySelectorAll(".state:is(.active, .stopped) .leaf-box")];
  for (const state of states.sort((a, b) => distance(b) - distance(a))) keepInSight(frame, state);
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
    showActiveStates(frame.current);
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

const layout = () => `machines ${param("size") === "full" ? "" : "fitted"}`;

export function RunMachine() {
  const { answer: own } = useLive("ownMachine");
  return (
    <Loaded asked={useLive("runMachine")}>
      {(lit) => (
        <>
          <Sizes />
          <div class={`${layout()} of-run`}>
            {own && <Machine lit={own} />}
            {lit && <Machine key="run" lit={own ? { ...lit, id: "its latest launch" } : lit} />}
          </div>
        </>
      )}
    </Loaded>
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
          <div class={layout()}>
            {task && of === undefined && <Machine key={task.machine} lit={task} />}
            {other && <Machine key={other.machine} lit={other} />}
          </div>
          {of !== undefined && !other && <Empty title="This machine has not started" />}
        </>
      )}
    </Loaded>
  );
}
