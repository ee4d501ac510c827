import { useState } from "preact/hooks";
import { here, param, place, taskLink } from "./address.ts";
import { Empty, Loaded, Pager, pageWanted } from "./parts.tsx";
import { type Answers, useFixed, useLive } from "./query.ts";
import { clock, counted } from "./wording.ts";

type Line = Answers["events"]["items"][number];

function Fields({ seq, task }: Line) {
  return (
    <div class="event-fields">
      <p class="links">
        <a href={here({ at: seq, page: undefined })}>Go back to this moment</a>
        {task !== null && place.value.task === undefined && (
          <a href={taskLink(task, undefined, { at: seq })}>See the task then</a>
        )}
      </p>
      <Loaded asked={useFixed("event", { at: seq })}>{(event) => <pre>{JSON.stringify(event, null, 2)}</pre>}</Loaded>
    </div>
  );
}

function Row({ line, isOpen, setOpen }: { line: Line; isOpen: boolean; setOpen(isOpen: boolean): void }) {
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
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

/** While a row is open the list stands still, so that new events do not push it away. */
function Rows({ events }: { events: Answers["events"] }) {
  const [held, hold] = useState<{ events: Answers["events"]; open: number[] }>();
  const { events: shown, open } = held ?? { events, open: [] as number[] };
  function setOpen(seq: number, isOpen: boolean): void {
    if (isOpen === open.includes(seq)) return;
    const left = isOpen ? [...open, seq] : open.filter((other) => other !== seq);
    hold(left.length > 0 ? { events: shown, open: left } : undefined);
  }
  const unseen = events.total - shown.total;
  return (
    <>
      <div class="rows">
        {shown.items.map((line) => (
          <Row key={line.seq} line={line} isOpen={open.includes(line.seq)} setOpen={(is) => setOpen(line.seq, is)} />
        ))}
      </div>
      {unseen > 0 && (
        <button type="button" class="unseen" onClick={() => hold(undefined)}>
          {`Show ${counted(unseen, "new event")}`}
        </button>
      )}
      <Pager of={shown} />
    </>
  );
}

export function Events() {
  const [{ task }, page] = [place.value, pageWanted()];
  return (
    <Loaded asked={useLive("events", { task, page, pass: param("pass") })}>
      {(events) =>
        events.total === 0 ? (
          <Empty title="No events yet" />
        ) : (
          <Rows key={`${task} ${events.page} ${param("at")}`} events={events} />
        )
      }
    </Loaded>
  );
}
