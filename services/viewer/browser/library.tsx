import { useState } from "preact/hooks";
import type { LibraryEntry } from "../../../events/refine/library.ts";
import { param, place, taskLink } from "./address.ts";
import { type Control, Question, useControl } from "./controls.tsx";
import { Empty, Facts, Loaded, Pager, pageWanted, Search, Status } from "./parts.tsx";
import { type Answers, useLive } from "./query.ts";
import { counted } from "./wording.ts";

export function Lesson({ cue, lesson, evidence, edits, confidence }: LibraryEntry) {
  return (
    <div class="lesson">
      <Facts
        facts={[
          ["When", cue],
          ["Lesson", <b key="lesson">{lesson}</b>],
          ["Evidence", evidence],
          ["Edits", edits],
          ["Confidence", confidence],
        ]}
      />
    </div>
  );
}

type Entry = Answers["library"]["items"][number];

function Retiring({ lesson, control }: { lesson: Entry; control: NonNullable<Control> }) {
  const [isAsking, setAsking] = useState(false);
  const { task, mode, sharedBy } = lesson;
  return (
    <div class="actions">
      <button type="button" onClick={() => setAsking(true)}>
        Retire…
      </button>
      {isAsking && (
        <Question
          action="retire"
          params={{ run: sharedBy ?? place.value.run, task, mode }}
          title={`Retire the ${mode} lesson of ${task}?`}
          yes="Retire the lesson"
          control={control}
          close={() => setAsking(false)}
        >
          <p>
            From the next launch on, no task reads it, and the tasks that did are redone and paid for again. This cannot
            be undone.
          </p>
          {sharedBy && <p>{`It is retired in the run ${sharedBy}, and so for every run that shares the library.`}</p>}
        </Question>
      )}
    </div>
  );
}

function Listed({ lesson, control }: { lesson: Entry; control: Control }) {
  const { task, mode, label, sharedBy, retired, canRetire } = lesson;
  return (
    <article class="ruled">
      <header>
        <h3>{sharedBy ? task : <a href={taskLink(task)}>{task}</a>}</h3>
        <small>{`${mode} · adopted ${label}${sharedBy ? ` · from the run ${sharedBy}` : ""}`}</small>
        {retired && <Status tone="warn" text={sharedBy ? `retired in ${sharedBy}` : "retired"} />}
        {control && canRetire && <Retiring lesson={lesson} control={control} />}
      </header>
      <Lesson {...lesson} />
    </article>
  );
}

export function Library() {
  const find = param("find");
  const control = useControl();
  return (
    <>
      <div class="tools">
        <Search label="Find a lesson" />
      </div>
      <Loaded asked={useLive("library", { page: pageWanted(), find })}>
        {(library) => (
          <>
            {library.total === 0 && find && <Empty title="No lesson matches" />}
            {library.total === 0 && !find && (
              <Empty title={library.enabled ? "No lessons yet" : "This run has its library turned off"}>
                {library.enabled && "A task leaves a lesson when it has reflected. Later tasks of its domain read it."}
              </Empty>
            )}
            {library.domains.map(({ domain, count }) => (
              <section key={domain}>
                <h2>
                  {domain}
                  <small>{counted(count, "lesson")}</small>
                </h2>
                {library.items
                  .filter((lesson) => lesson.domain === domain)
                  .map((lesson) => (
                    <Listed
                      key={`${lesson.sharedBy} ${lesson.task} ${lesson.entry}`}
                      lesson={lesson}
                      control={control}
                    />
                  ))}
              </section>
            ))}
            <Pager of={library} />
          </>
        )}
      </Loaded>
    </>
  );
}
