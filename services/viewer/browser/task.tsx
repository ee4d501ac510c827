import { here, param, place, taskLink } from "./address.ts";
import { TaskAdvice } from "./advice.tsx";
import { CallView } from "./call.tsx";
import { Candidates } from "./candidates.tsx";
import { useClock } from "./clock.ts";
import { Events } from "./events.tsx";
import { Folder, StoredText } from "./files.tsx";
import { Flow } from "./flow.tsx";
import { TaskMachines } from "./machines.tsx";
import { viewsOfTask } from "./methods.ts";
import { Empty, Loaded, Status, Tabs } from "./parts.tsx";
import { type Answers, useLive } from "./query.ts";
import { Sides } from "./sides.tsx";
import { Timeline } from "./timeline.tsx";
import { capital, costText, counted, duration, figure, type Pass, statusBadge } from "./wording.ts";

type TaskAnswer = Answers["task"];

const OF_A_PASS = {
  flow: Flow,
  timeline: Timeline,
  machines: TaskMachines,
  candidates: Candidates,
  sides: Sides,
  call: CallView,
};

function Request({ task }: TaskAnswer) {
  return (
    <>
      <section>
        <h2>Request</h2>
        <StoredText digest={task.request} prose />
      </section>
      <section>
        <h2>Inputs</h2>
        <Folder digest={task.input} none="This task has no input files." />
      </section>
    </>
  );
}

function Body({ view, ...answer }: TaskAnswer & { view?: string }) {
  if (view === "request") return <Request {...answer} />;
  if (view === "events") return <Events />;
  const View = Object.entries(OF_A_PASS).find(([name]) => name === view)?.[1];
  if (!View) return <Empty title="A task has no such view" />;
  if (!answer.pass) return <Empty title="This task has not started">It starts when its turn comes.</Empty>;
  return <View pass={answer.pass} time={answer.time} isRunning={answer.isRunning} />;
}

/** A pass is told by what it did itself. What it took over from earlier ones is apart. */
function workOf({ calls, newCost }: Pass): string[] {
  const reused = calls.filter(({ reusedFrom }) => reusedFrom !== null).length;
  const made = counted(calls.length - reused, reused > 0 ? "new call" : "call");
  return [reused > 0 ? `${made}, ${figure(reused)} reused` : made, costText(newCost)];
}

function Heading(answer: TaskAnswer) {
  const { task, pass, generations, passNames, replacedBy, time, isRunning } = answer;
  const now = Math.max(useClock(isRunning), time);
  const end = pass?.ended?.time ?? (isRunning ? now : undefined);
  const facts = pass && [
    ...workOf(pass),
    ...(end === undefined ? [] : [duration(end - pass.opened.time)]),
    ...(pass.generation > 1 ? pass.reasons : []),
  ];
  const own = pass ? (pass.status ?? (isRunning ? "running" : "unfinished")) : "waiting";
  const status = replacedBy ? "replaced" : own === "ok" && pass?.stale.length ? "stale" : own;
  return (
    <>
      <header class="title">
        <h1>{task.id}</h1>
        <Status {...statusBadge(status)} />
        {generations.length > 1 && (
          <Tabs
            quiet
            label="Passes"
            tabs={generations.map((one) => [passNames[one] ?? "", here({ pass: one }), one === pass?.generation])}
          />
        )}
        <p>{facts?.join(" · ") ?? task.domain}</p>
      </header>
      <TaskAdvice {...answer} />
      {pass && pass.upcoming.length > 0 && (
        <p class="faint assumption">
          {`The calls named ${pass.upcoming.join(", ")} roll out this heat’s later candidates, whose own passes reuse them. They count in this pass’s cost, and not in its result.`}
        </p>
      )}
    </>
  );
}

function Views(answer: TaskAnswer) {
  const { tabs, view } = viewsOfTask(answer.pass?.method ?? answer.method, place.value.view);
  const current = view === "call" ? tabs[0] : view;
  return (
    <>
      <Tabs
        label="Views"
        tabs={tabs.map((name) => [capital(name), taskLink(answer.task.id, name), name === current])}
      />
      <Body {...answer} view={view} />
    </>
  );
}

export function Task({ id }: { id: string }) {
  return (
    <main>
      <Loaded asked={useLive("task", { task: id, pass: param("pass") })}>
        {(answer) => (
          <>
            <Heading {...answer} />
            <Views {...answer} />
          </>
        )}
      </Loaded>
    </main>
  );
}
