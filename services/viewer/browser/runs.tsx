import { runPath } from "./address.ts";
import { Empty, endedOf, Loaded, Pager, Progress, pageWanted, Status } from "./parts.tsx";
import { type Answers, useLive } from "./query.ts";
import { type Badge, costText, day, figure, size, statusBadge } from "./wording.ts";

/** "Done" says only that nothing is left to do, so failures are said beside it. */
function badgeOf(overview: Answers["overview"] | undefined): Badge {
  if (overview?.status !== "done" || overview.counts.failed === 0) return statusBadge(overview?.status ?? "unreadable");
  const { ok, failed } = overview.counts;
  return { tone: ok === 0 ? "failed" : "warn", text: `done, ${figure(failed)} failed` };
}

function Row({ run, updated, bytes, overview, problem }: Answers["runs"]["items"][number]) {
  return (
    <a class="row run-row" href={runPath(run)}>
      <span>
        <b>{run}</b>
        <small>{overview ? overview.settings.join(" · ") : problem}</small>
      </span>
      <Status {...badgeOf(overview)} />
      <span class="wide-only">
        {overview && <Progress counts={overview.counts} />}
        <small>{overview && `${endedOf(overview.counts)} tasks`}</small>
      </span>
      <span class="number wide-only">{overview && costText(overview.spend)}</span>
      <span class="number wide-only">
        {day(updated)}
        <small>{size(bytes)}</small>
      </span>
    </a>
  );
}

export function Runs() {
  return (
    <main>
      <header class="title">
        <h1>Runs</h1>
      </header>
      <Loaded asked={useLive("runs", { page: pageWanted() })}>
        {(runs) =>
          runs.total === 0 ? (
            <Empty title="No runs yet">
              Start one with <code>harness2 run</code>, <code>eval</code> or <code>learn</code>, and it will appear
              here.
            </Empty>
          ) : (
            <>
              <div class="rows">
                {runs.items.map((run) => (
                  <Row key={run.run} {...run} />
                ))}
              </div>
              <Pager of={runs} />
            </>
          )
        }
      </Loaded>
    </main>
  );
}
