import { here, param, place, taskLink } from "./address.ts";
import { CallView } from "./call.tsx";
import { Candidates } from "./candidates.tsx";
import { Events } from "./events.tsx";
import { Folder, StoredText } from "./files.tsx";
import { Flow } from "./flow.tsx";
import { TaskMachines } from "./machines.tsx";
import { viewsOfTask } from "./methods.ts";
import { Empty, Loaded, Notice, Status, Tabs } from "./parts.tsx";
import { type Answers, useLive } from "./query.ts";
import { Timeline } from "./timeline.tsx";
import { capital, costText, counted, duration, statusBadge } from "./wording.ts";

type TaskAnswer = Answers["task"];

const OF_A_PASS = { flow: Flow, timeline: Timeline, machines: TaskMachines, candidates: Candidates, call: CallView };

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

function Heading({ task, pass, generations, passNames, time, isRunning }: TaskAnswer) {
  const facts = pass && [
    counted(pass.calls.length, "call"),
    costText(pass.cost),
    duration((pass.ended?.time ?? time) - pass.opened.time),
    ...(pass.generation > 1 ? pass.reasons : []),
  ];
  const status = pass ? (pass.status ?? (isRunning ? "running" : "unfinished")) : "waiting";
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
      {pass && pass.errors.length > 0 && (
        <Notice tone={pass.status === "partial" || pass.status === "ok" ? "warn" : "failed"}>
          {pass.errors.join("\n")}
        </Notice>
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
