import { useState } from "preact/hooks";
import type { Manifest } from "../../base/blobs/folder.ts";
import { Loaded, Pager } from "./parts.tsx";
import { apiUrl, useFixed } from "./query.ts";
import { size } from "./wording.ts";

const FILES_OPEN_AT_FIRST = 3;

export function Download({ digest, name }: { digest: string; name: string }) {
  return (
    <a href={apiUrl("download", { digest, name })} download>
      Download
    </a>
  );
}

export function StoredText({ digest, name, prose }: { digest: string; name?: string; prose?: boolean }) {
  const [page, setPage] = useState(1);
  return (
    <Loaded asked={useFixed("text", { digest, name, page })}>
      {({ text, note, more }) => (
        <>
          {(note || !text) && <p class="faint remark">{note ?? "Empty."}</p>}
          {text && <pre class={prose ? "prose" : undefined}>{text}</pre>}
          {(more || page > 1) && (
            <nav class="pager" aria-label="Parts">
              <span>{`Part ${page}`}</span>
              <button type="button" disabled={page === 1} onClick={() => setPage(page - 1)}>
                Previous
              </button>
              <button type="button" disabled={!more} onClick={() => setPage(page + 1)}>
                Next
              </button>
            </nav>
          )}
        </>
      )}
    </Loaded>
  );
}

function File({ file, opensAtFirst }: { file: Manifest[number]; opensAtFirst: boolean }) {
  const [isOpen, setOpen] = useState(opensAtFirst);
  return (
    <details class="file" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <code>{file.path}</code>
        <small>{size(file.size)}</small>
        <Download digest={file.digest} name={file.path} />
      </summary>
      {isOpen && <StoredText digest={file.digest} name={file.path} />}
    </details>
  );
}

export function Folder({ digest, none }: { digest: string; none: string }) {
  const [page, setPage] = useState(1);
  return (
    <Loaded asked={useFixed("folder", { digest, page })}>
      {(folder) => (
        <>
          {folder.total === 0 && <p class="faint">{none}</p>}
          {folder.items.map((file, index) => (
            <File key={file.path + file.digest} file={file} opensAtFirst={index < FILES_OPEN_AT_FIRST} />
          ))}
          <Pager of={folder} turn={setPage} />
        </>
      )}
    </Loaded>
  );
}

const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };

/** A diff's lines by file. A page may begin within one. */
function byFile(lines: string[]) {
  const files = [{ path: "", change: "continued", lines: [] as string[] }];
  for (let index = 0; index < lines.length; index++) {
    const [line = "", next = ""] = lines.slice(index, index + 2);
    if (line.startsWith("--- a/") && next.startsWith("+++ b/")) {
      const change = line.endsWith("\t(absent)") ? "new" : next.endsWith("\t(absent)") ? "deleted" : "changed";
      files.push({ path: line.slice("--- a/".length).replace("\t(absent)", ""), change, lines: [] });
      index++;
    } else files.at(-1)?.lines.push(line);
  }
  return files.filter(({ path, lines }) => path || lines.length > 0);
}

export function Diff({ before, after }: { before: string; after: string }) {
  const [page, setPage] = useState(1);
  return (
    <Loaded asked={useFixed("diff", { before, after, page })}>
      {(diff) => (
        <>
          {diff.total === 0 && <p class="faint">The harness is unchanged.</p>}
          {byFile(diff.items).map(({ path, change, lines }) => (
            <details class="file" open key={path}>
              <summary>
                <code>{path}</code>
                <small>{change}</small>
              </summary>
              <pre class="diff">
                {lines.map((line, index) => (
                  <span key={index} class={LINE_KINDS[line.charAt(0)]}>
                    <i>{line.startsWith("@") ? "" : line.charAt(0)}</i>
                    {line.startsWith("@") ? line : line.slice(1)}
                  </span>
                ))}
              </pre>
            </details>
          ))}
          <Pager of={diff} turn={setPage} />
        </>
      )}
    </Loaded>
  );
}
