// An eval, or a learning's race or test: the verdict, the plot, and every task.
import { percent, points } from "../../outputs/report/shares.ts";
import { Sections, Verdict } from "./account.tsx";
import { here, param, runLink } from "./address.ts";
import { Empty, Loaded, Notice, Pager, pageWanted, Search, Status, Tabs } from "./parts.tsx";
import { type Answers, useLive } from "./query.ts";
import { type RankedTask, sidesLink, TaskPlot } from "./task-plot.tsx";
import type { Tone } from "./wording.ts";

const FILTERS = { All: undefined, Lost: "lost", Tied: "tied", Won: "won", "Left out": "left-out" };
const TONES: Record<string, Tone> = { won: "ok", lost: "failed", "left-out": "warn" };

function Row({ task }: { task: RankedTask }) {
  const { id, ending, broke, leftOut, candidate, baseline, difference } = task;
  const scores = [candidate, baseline].flatMap((score) => (score === null ? [] : percent(score)));
  return (
    <a class="row ranked-row" href={sidesLink(task)}>
      <b>{id}</b>
      <span>
        {ending && <Status tone={TONES[ending] ?? "pending"} text={broke ? "broke" : ending.replace("-", " ")} />}
      </span>
      <span class={`faint ${leftOut ? "" : "number"}`}>{leftOut ?? scores.join(" against ")}</span>
      <span class="number">{difference !== null && points(difference)}</span>
    </a>
  );
}

function Ranking({ launch, isCompared }: Answers["comparison"]) {
  const [find, only] = [param("find"), param("only")];
  const filters = Object.entries(FILTERS).filter(([, name]) => isCompared || !name || name === "left-out");
  return (
    <section>
      <h2>Tasks, the worst first</h2>
      <div class="tools">
        <Tabs
          quiet
          label="Filter"
          tabs={filters.map(([text, name]) => [text, here({ only: name, page: undefined }), name === only])}
        />
        <Search label="Find a task" />
      </div>
      <Loaded asked={useLive("ranking", { launch, page: pageWanted(), find, only })}>
        {(tasks) => (
          <>
            {tasks.total === 0 && <Empty title="No task matches" />}
            <div class="rows">
              {tasks.items.map((task) => (
                <Row key={task.id} task={task} />
              ))}
            </div>
            <Pager of={tasks} />
          </>
        )}
      </Loaded>
    </section>
  );
}

function Comparison({ launch }: { launch?: string | number }) {
  return (
    <Loaded asked={useLive("comparison", { launch })}>
      {(comparison) => (
        <>
          <Verdict {...comparison} />
          {!comparison.isDone && (
            <p class="faint held-back">
              Differences are shown once all is done, so that nobody stops on a lead.{" "}
              <a href={runLink("tasks", { launch })}>See how the tasks stand</a>
            </p>
          )}
          {comparison.isDone && comparison.by === "grades" && param("at") !== undefined && (
            <Notice>Outputs are as of this event. Grades are the latest.</Notice>
          )}
          <TaskPlot key={comparison.launch} comparison={comparison} />
          <Sections sections={comparison.sections} />
          {comparison.isDone && <Ranking {...comparison} />}
        </>
      )}
    </Loaded>
  );
}

/** Without `launch` it is the latest. */
export const EvalVerdict = () => <Comparison launch={param("launch")} />;

export function LearnTest({ overview: { parts, status } }: { overview: Answers["overview"] }) {
  const test = parts.findLast(({ name }) => name === "test");
  if (test) return <Comparison launch={test.launch} />;
  if (status === "done") return <Empty title="There was no test">Your harness stayed as it is.</Empty>;
  return <Empty title="The test has not begun">It follows the last round, on tasks that no earlier step saw.</Empty>;
}
