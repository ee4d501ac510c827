// The learned harness as a diff. Beside each file are its edits, which lead to the practice behind them.
import { runPath, taskLink } from "./address.ts";
import { ChangedFile } from "./changes.tsx";
import { Empty, Loaded, Pager, pageWanted } from "./parts.tsx";
import { type Answers, useLive } from "./query.ts";
import { capital, counted } from "./wording.ts";

type Learned = NonNullable<Answers["edits"]["learned"]>;
type Edit = Learned["edits"][number];

function Support({ task, from, rollouts }: Edit["support"][number]) {
  const { pass, base, adopted } = rollouts ?? {};
  const trajectory = (text: string, call?: string) =>
    call && <a href={taskLink(task, "call", { pass, call, show: "trajectory" })}>{text}</a>;
  return (
    <li>
      <a
        class="row"
        href={from ? `${runPath(from)}/tasks/${encodeURIComponent(task)}` : taskLink(task, "flow", { pass })}
      >
        {task}
      </a>
      <span class="links">
        {from && <span class="faint">{`in run ${from}`}</span>}
        {trajectory("Trajectory before", base)}
        {adopted !== base && trajectory("Trajectory after", adopted)}
      </span>
    </li>
  );
}

function Edits({ edits }: { edits: Edit[] }) {
  return (
    <div>
      {edits.map(({ text, round, label, support, moreTasks }) => (
        <article key={`${round} ${text}`} class="edit">
          <p>{text}</p>
          <h3>
            {`${label} in round ${round}, `}
            {support.length > 0
              ? `from ${counted(support.length + moreTasks, "task")}`
              : "which names no practised task"}
          </h3>
          <ul>
            {support.map((one) => (
              <Support key={one.task} {...one} />
            ))}
          </ul>
          {moreTasks > 0 && <p class="faint">{`and ${counted(moreTasks, "more task")}`}</p>}
        </article>
      ))}
    </div>
  );
}

function Files({ changes, edits, moreEdits }: Learned) {
  const others = edits.filter(({ path }) => path === undefined);
  return (
    <>
      <p class="faint">
        From your harness to the learned one. Each edit and its tasks are in the distiller’s own words.
      </p>
      {changes.items.map((file) => {
        const own = edits.filter(({ path }) => path === file.path);
        return (
          <div key={file.path} class="edited">
            <ChangedFile {...file} />
            {own.length > 0 ? <Edits edits={own} /> : <p class="faint">No note names this file.</p>}
          </div>
        );
      })}
      <Pager of={changes} />
      {others.length > 0 && (
        <section>
          <h2>Notes that name none of these files</h2>
          <Edits edits={others} />
        </section>
      )}
      {moreEdits > 0 && <p class="faint">{`The distillers’ calls have ${counted(moreEdits, "more note")}.`}</p>}
    </>
  );
}

export function LearnEdits() {
  return (
    <Loaded asked={useLive("edits", { page: pageWanted() })}>
      {({ learned, why }) =>
        learned ? (
          <Files {...learned} />
        ) : why ? (
          <Empty title="Your harness stays as it is">{`${capital(why)}.`}</Empty>
        ) : (
          <Empty title="Learning has not ended">Until then, each distiller’s edit is under Steps.</Empty>
        )
      }
    </Loaded>
  );
}
