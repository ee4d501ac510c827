import { param, place, runLink } from "./address.ts";
import { RunAdvice } from "./advice.tsx";
import { RunControls } from "./controls.tsx";
import { Events } from "./events.tsx";
import { Library } from "./library.tsx";
import { RunMachine } from "./machines.tsx";
import { viewsOfRun } from "./methods.ts";
import { Empty, endedOf, Facts, Loaded, Notice, Progress, Status, Tabs } from "./parts.tsx";
import { type Answers, useFixed, useLive } from "./query.ts";
import { Tasks } from "./tasks.tsx";
import { capital, costText, dollars, figure, statusBadge, visible } from "./wording.ts";

type Overview = Answers["overview"];

function Report({ overview: { status, counts, spend } }: { overview: Overview }) {
  const at = param("at");
  // A report resamples every task, so a live run's is made again only when a task has ended.
  const edition = `${status} ${status === "running" ? endedOf(counts) : spend.calls}`;
  const asked = useFixed("report", at === undefined ? { edition } : { at });
  return (
    <Loaded asked={asked}>
      {({ markup }) =>
        markup === null ? (
          <Empty title="Nothing is graded yet">
            <code>harness2 judge</code> grades what the run delivered. The arms are then compared here.
          </Empty>
        ) : (
          <>
            {at !== undefined && (
              <Notice>
                Outputs and spend are as of this event. Grades are the latest: an output that had been delivered by then
                has its score, even if it was judged later.
              </Notice>
            )}
            {/* The report's own template escapes every text in it. */}
            <div dangerouslySetInnerHTML={{ __html: visible(markup) }} />
          </>
        )
      }
    </Loaded>
  );
}

const VIEWS = { tasks: Tasks, machine: RunMachine, events: Events, library: Library, report: Report };

function Summary({ overview }: { overview: Overview }) {
  const { run, status, settings, launch, parts, counts, spend } = overview;
  const budget = spend.budgetUsd === null ? "" : ` of ${dollars(spend.budgetUsd)}`;
  return (
    <>
      <header class="title">
        <h1>{run}</h1>
        <Status {...statusBadge(status)} />
        <RunControls overview={overview} />
        <p>{[...settings, ...(launch > 1 && parts.length === 0 ? [`launch ${launch}`] : [])].join(" · ")}</p>
      </header>
      <RunAdvice {...overview} />
      <div class="figures">
        <Facts
          facts={[
            ["Tasks ended", endedOf(counts)],
            ["With failures", counts.failed > 0 && figure(counts.failed)],
            ["Spend", costText(spend) + budget],
            ["Calls", figure(spend.calls)],
            ["Tokens", spend.inputTokens + spend.outputTokens > 0 && figure(spend.inputTokens + spend.outputTokens)],
          ]}
        />
        <Progress counts={counts} />
      </div>
    </>
  );
}

function Views({ overview }: { overview: Overview }) {
  const { tabs, view } = viewsOfRun(overview.method, place.value.view);
  const View = Object.entries(VIEWS).find(([name]) => name === view && tabs.includes(name))?.[1];
  const link = (name: string) => runLink(name === tabs[0] ? undefined : name);
  return (
    <>
      <Tabs label="Views" tabs={tabs.map((name) => [capital(name), link(name), name === view])} />
      {View ? <View overview={overview} /> : <Empty title="This run has no such view" />}
    </>
  );
}

export function Run() {
  return (
    <main>
      <Loaded asked={useLive("overview")}>
        {(overview) => (
          <>
            <Summary overview={overview} />
            <Views overview={overview} />
          </>
        )}
      </Loaded>
    </main>
  );
}
