import { here, param, taskLink } from "./address.ts";
import { Empty, endedOf, Loaded, Pager, pageWanted, Search, Status, Tabs } from "./parts.tsx";
import { type Answers, useLive } from "./query.ts";
import { costText, counted, statusBadge } from "./wording.ts";

const FILTERS = { All: undefined, Running: "active", Ok: "ok", Failures: "failed", Waiting: "pending" };

type Group = Answers["tasks"]["groups"][number];

function Row({ row, isRunning }: { row: Group["rows"][number]; isRunning: boolean }) {
  const { id, domain, status, standing, phase, progress, workers, problems, stale } = row;
  const unfinished = isRunning ? "running" : "unfinished";
  const word = status === "ok" && stale.length > 0 ? "stale" : status;
  // Calls that a killed run left open have cost something, which nobody was told.
  const cost = isRunning ? row : { ...row, unpricedCalls: row.unpricedCalls + workers.length };
  return (
    <a class="row task-row" href={taskLink(id, undefined, { pass: param("launch") && row.pass })}>
      <b>{id.startsWith(`${domain}/`) ? id.slice(domain.length + 1) : id}</b>
      <Status {...statusBadge(word ?? (standing === "active" ? unfinished : "waiting"))} />
      <span
        class={problems > 0 ? "phase cause" : "phase"}
        title={workers.length > 0 ? `On ${[...new Set(workers)].join(", ")}` : undefined}
      >
        {word === "stale" ? `kept, though ${stale.join("; ")}` : phase}
        {problems > 1 && ` (and ${problems - 1} more)`}
      </span>
      <span class="wide-only">
        {standing === "active" && (
          <span class="meter" role="img" aria-label={`${Math.round(progress * 100)}% of its calls`}>
            <i class="active" style={{ width: `${progress * 100}%` }} />
          </span>
        )}
      </span>
      <span class="number wide-only">{standing !== "pending" && costText(cost)}</span>
    </a>
  );
}

function Workers({ workers, isRunning }: { workers: Answers["tasks"]["workers"]; isRunning: boolean }) {
  if (workers.length === 0 && !isRunning) return null;
  return (
    <p class="workers">
      <span>Workers</span>
      {workers.length === 0 && "none holds a call"}
      {workers.map(({ worker, calls }) => (
        <Status key={worker} tone={calls > 0 ? "active" : "pending"} text={`${worker} · ${counted(calls, "call")}`} />
      ))}
    </p>
  );
}

export function Tasks({ overview }: { overview: Answers["overview"] }) {
  const [find, only] = [param("find"), param("only")];
  const isRunning = statusBadge(overview.status).tone === "active";
  return (
    <>
      <div class="tools">
        <Tabs
          quiet
          label="Filter"
          tabs={Object.entries(FILTERS).map(([text, name]) => [
            name === "active" && !isRunning ? "Unfinished" : text,
            here({ only: name, page: undefined }),
            name === only,
          ])}
        />
        <Search label="Find a task or a cause" />
      </div>
      <Loaded asked={useLive("tasks", { page: pageWanted(), find, only, launch: param("launch") })}>
        {(tasks) => (
          <>
            <Workers workers={tasks.workers} isRunning={isRunning} />
            {tasks.total === 0 && <Empty title="No task matches" />}
            {tasks.groups.map(({ domain, counts, rows }) => (
              <section key={domain}>
                <h2>
                  {domain} <small>{`${endedOf(counts)} ended`}</small>
                </h2>
                <div class="rows">
                  {rows.map((row) => (
                    <Row key={row.id} row={row} isRunning={isRunning} />
                  ))}
                </div>
              </section>
            ))}
            <Pager of={tasks} />
          </>
        )}
      </Loaded>
    </>
  );
}
