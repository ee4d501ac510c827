import { go, here, param, place, runLink } from "./address.ts";
import { RunAdvice } from "./advice.tsx";
import { EvalVerdict, LearnTest } from "./comparison.tsx";
import { RunControls } from "./controls.tsx";
import { LearnEdits } from "./edits.tsx";
import { Events } from "./events.tsx";
import { LearnSteps } from "./learning.tsx";
import { Library } from "./library.tsx";
import { RunMachine } from "./machines.tsx";
import { viewsOfRun } from "./methods.ts";
import { Empty, endedOf, Facts, Loaded, Notice, Progress, Status, Tabs } from "./parts.tsx";
import { type Answers, useFixed, useLive } from "./query.ts";
import { Tasks } from "./tasks.tsx";
import { capital, costText, dollars, figure, statusBadge, visible } from "./wording.ts";

type Overview = Answers["overview"];

function ReportEdition({
  overview: { status, counts, spend, launch },
  grades,
}: {
  overview: Overview;
  grades: string;
}) {
  const at = param("at");
  // A report resamples every task, so a live run's is made again only when a task has ended.
  const edition = `${status} ${status === "running" ? endedOf(counts) : `${launch} ${spend.calls}`}`;
  const asked = useFixed("report", { grades, ...(at === undefined ? { edition } : { at }) });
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

/** A judging can change every score with no new call, as when a weight was edited. */
function Report({ overview }: { overview: Overview }) {
  return (
    <Loaded asked={useLive("gradesEdition")}>
      {({ edition }) => <ReportEdition overview={overview} grades={edition} />}
    </Loaded>
  );
}

/** Each part of a run has tasks of its own. */
function TasksOfPart({ overview }: { overview: Overview }) {
  const { parts, launch: latest } = overview;
  const shown = parts.find(({ launch }) => `${launch}` === param("launch"))?.launch ?? latest;
  return (
    <>
      {parts.length > 0 && (
        <select
          aria-label="Step"
          value={shown}
          onChange={({ currentTarget }) => go(here({ launch: currentTarget.value, page: undefined }))}
        >
          {parts.map(({ launch, name }) => (
            <option key={launch} value={launch}>{`Launch ${launch}: ${name}`}</option>
          ))}
          {parts.every(({ launch }) => launch !== latest) && (
            <option value={latest}>{`Launch ${latest}: ${overview.method}`}</option>
          )}
        </select>
      )}
      <Tasks overview={overview} />
    </>
  );
}

const VIEWS = {
  verdict: EvalVerdict,
  steps: LearnSteps,
  race: EvalVerdict,
  test: LearnTest,
  edits: LearnEdits,
  tasks: TasksOfPart,
  machine: RunMachine,
  events: Events,
  library: Library,
  report: Report,
};

function Summary({ overview }: { overview: Overview }) {
  const { run, status, settings, launch, parts, counts, spend } = overview;
  const part = parts.find((one) => one.launch === launch);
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
            [part ? `Tasks ended: ${part.name}` : "Tasks ended", endedOf(counts)],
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
  const { tabs, view, tab } = viewsOfRun(overview.method, place.value.view);
  const View = Object.entries(VIEWS).find(([name]) => tab && name === view)?.[1];
  const link = (name: string) => runLink(name === tabs[0] ? undefined : name);
  return (
    <>
      <Tabs label="Views" tabs={tabs.map((name) => [capital(name), link(name), name === tab])} />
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
