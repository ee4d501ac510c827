import type { LibraryEntry } from "../../../events/refine/library.ts";
import { taskLink } from "./address.ts";
import { Empty, Facts, Loaded, Pager, pageWanted, Status } from "./parts.tsx";
import { useLive } from "./query.ts";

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

export function Library() {
  return (
    <Loaded asked={useLive("library", { page: pageWanted() })}>
      {(library) => (
        <>
          {library.total === 0 && (
            <Empty title={library.enabled ? "No lessons yet" : "This run has its library turned off"}>
              {library.enabled && "A task leaves a lesson when it has reflected. Later tasks of its domain read it."}
            </Empty>
          )}
          {library.items.map((lesson) => (
            <section key={`${lesson.sharedBy} ${lesson.entry}`} class="ruled">
              <h2>
                {lesson.sharedBy ? lesson.task : <a href={taskLink(lesson.task)}>{lesson.task}</a>}
                <small>{`${lesson.mode} · adopted ${lesson.label}${lesson.sharedBy ? ` · from the run ${lesson.sharedBy}` : ""}`}</small>
                {lesson.retired && <Status tone="warn" text="retired" />}
              </h2>
              <Lesson {...lesson} />
            </section>
          ))}
          <Pager of={library} />
        </>
      )}
    </Loaded>
  );
}
