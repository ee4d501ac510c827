import { useState } from "preact/hooks";
import { here, place, taskLink } from "./address.ts";
import { Empty, Loaded, Pager, pageWanted } from "./parts.tsx";
import { type Answers, useFixed, useLive } from "./query.ts";
import { clock } from "./wording.ts";

type Line = Answers["events"]["items"][number];

function Fields({ seq, task }: Line) {
  return (
    <div class="event-fields">
      <p class="links">
        <a href={here({ at: seq, page: undefined })}>Go back to this moment</a>
        {task !== null && place.value.task === undefined && (
          <a href={taskLink(task, "flow", { at: seq })}>See the task then</a>
        )}
      </p>
      <Loaded asked={useFixed("event", { at: seq })}>{(event) => <pre>{JSON.stringify(event, null, 2)}</pre>}</Loaded>
    </div>
  );
}

function Row({ line }: { line: Line }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary class="row event-row">
        <span class="number faint">{line.seq}</span>
        <time class="faint wide-only">{clock(line.time)}</time>
        <code>{line.type}</code>
        <span class="phase">
          {place.value.task === undefined && line.task !== null && <b>{line.task}</b>} {line.text}
        </span>
      </summary>
      {isOpen && <Fields {...line} />}
    </details>
  );
}

export function Events() {
  return (
    <Loaded asked={useLive("events", { task: place.value.task, page: pageWanted() })}>
      {(events) =>
        events.total === 0 ? (
          <Empty title="No events yet" />
        ) : (
          <>
            <div class="rows">
              {events.items.map((line) => (
                <Row key={line.seq} line={line} />
              ))}
            </div>
            <Pager of={events} />
          </>
        )
      }
    </Loaded>
  );
}
