import { useLayoutEffect, useRef } from "preact/hooks";
import type { LitMachine } from "../machine-views.ts";
import { go, here, param, place } from "./address.ts";
import { Empty, Loaded, Notice, Tabs } from "./parts.tsx";
import { useFixed, useLive } from "./query.ts";
import { capital } from "./wording.ts";

function Chart({ svg, lit }: { svg: string; lit: LitMachine }) {
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    for (const shape of frame.current?.querySelectorAll<SVGElement>(".state, .transition") ?? []) {
      shape.classList.toggle("active", lit.active.includes(shape.dataset.state ?? ""));
      shape.classList.toggle("taken", lit.taken.includes(shape.dataset.transition ?? ""));
    }
  });
  // The picture is drawn from the machine's definition, and holds nothing of any run.
  return <div class="chart" ref={frame} dangerouslySetInnerHTML={{ __html: svg }} />;
}

function Machine({ lit }: { lit: LitMachine }) {
  return (
    <section class="machine" data-machine={lit.machine}>
      <h2>{capital(lit.id)}</h2>
      <p class="legend">
        <span class="in-state">{lit.state}</span>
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
  return <Loaded asked={useLive("runMachine")}>{(lit) => lit && <Machine lit={lit} />}</Loaded>;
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
            {task && of === undefined && <Machine lit={task} />}
            {other && <Machine key={other.machine} lit={other} />}
          </div>
          {of !== undefined && !other && <Empty title="This machine has not started" />}
        </>
      )}
    </Loaded>
  );
}
