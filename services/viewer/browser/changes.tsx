import { useState } from "preact/hooks";
import type { ChangedLine, Changes } from "../change-views.ts";
import { Loaded, Pager } from "./parts.tsx";
import { useFixed } from "./query.ts";
import { figure } from "./wording.ts";

const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };

export function ChangedLines({ lines }: { lines: ChangedLine[] }) {
  return (
    <pre class="diff">
      {lines.map(({ sign, text, number }, index) => (
        <span key={index} class={LINE_KINDS[sign]} data-line={number}>
          <i>{sign === "+" || sign === "-" ? sign : " "}</i>
          {text}
        </span>
      ))}
    </pre>
  );
}

export function ChangedFile({ path, change, added, removed, lines }: Changes["items"][number]) {
  return (
    <details class="file" open>
      <summary>
        <code>{path}</code>
        <small>{change}</small>
        {lines.length > 0 && <small class="tally">{`+${figure(added)} −${figure(removed)}`}</small>}
      </summary>
      {lines.length > 0 ? <ChangedLines lines={lines} /> : <p class="faint remark">No lines of text to show.</p>}
    </details>
  );
}

export function ChangedFiles({ changes, turn }: { changes: Changes; turn: (page: number) => void }) {
  return (
    <div class="changes">
      {changes.items.map((file, index) => (
        <ChangedFile key={`${index} ${file.path}`} {...file} />
      ))}
      <Pager of={changes} turn={turn} />
    </div>
  );
}

/** Between two harnesses. With a rejected edit's `problems`, the files that were refused are listed too. */
export function Diff({ before, after, problems = [] }: { before: string; after: string; problems?: string[] }) {
  const [page, setPage] = useState(1);
  const faulted = problems.flatMap((problem) => /^(.+?): /.exec(problem)?.[1] ?? []).join("\n") || undefined;
  return (
    <Loaded asked={useFixed("changes", { before, after, page, faulted })}>
      {(changes) =>
        changes.total === 0 ? (
          <p class="faint">The harness is unchanged.</p>
        ) : (
          <ChangedFiles changes={changes} turn={setPage} />
        )
      }
    </Loaded>
  );
}
