import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Manifest } from "../../base/blobs/folder.ts";
import { ChangedFiles } from "./changes.tsx";
import { Document } from "./document.tsx";
import { Loaded, Pager, type WithChildren } from "./parts.tsx";
import { type Answers, apiUrl, useFixed } from "./query.ts";
import { size, visible } from "./wording.ts";

export { Diff } from "./changes.tsx";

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

export type StoredFile = Manifest[number];
type Readable = Exclude<Answers["content"], { kind: "text" }>;

const FORMS = { svg: "Picture", html: "Page", patch: "Changes", document: "Formatted" };

function Picture({ source, name }: { source: string; name: string }) {
  const [remark, setRemark] = useState("");
  return (
    <figure class="picture">
      <img
        src={source}
        alt={visible(name)}
        onLoad={({ currentTarget }) => setRemark(`${currentTarget.naturalWidth} × ${currentTarget.naturalHeight}`)}
        onError={() => setRemark("The browser cannot draw this image. Download it to open it.")}
      />
      <figcaption>{remark}</figcaption>
    </figure>
  );
}

function Formatted({ file, content, turn }: { file: StoredFile; content: Readable; turn: (page: number) => void }) {
  if (content.kind === "patch") return <ChangedFiles changes={content} turn={turn} />;
  if (content.kind === "document") return <Document content={content} turn={turn} />;
  const source = apiUrl("preview", { digest: file.digest, name: file.path });
  if (content.kind !== "html") return <Picture source={source} name={file.path} />;
  return (
    <>
      <iframe sandbox="" src={source} title={visible(file.path)} />
      <p class="faint remark">Scripts, links and other files are turned off.</p>
    </>
  );
}

/** A file as people read it, with its text one press away. */
export function FileContent({ file }: { file: StoredFile }) {
  const [page, setPage] = useState(1);
  const [asText, setAsText] = useState(false);
  const text = <StoredText digest={file.digest} name={file.path} />;
  return (
    <Loaded asked={useFixed("content", { digest: file.digest, name: file.path, page })}>
      {(content) =>
        content.kind === "text" ? (
          <>
            {content.note && <p class="faint remark">{content.note}</p>}
            {text}
          </>
        ) : (
          <>
            {content.kind !== "image" && <Switch off={FORMS[content.kind]} on="Text" isOn={asText} set={setAsText} />}
            {asText ? text : <Formatted file={file} content={content} turn={setPage} />}
          </>
        )
      }
    </Loaded>
  );
}

export function Switch(props: { off: string; on: string; isOn: boolean; set: (isOn: boolean) => void }) {
  return (
    <p class="switch">
      {[false, true].map((value) => (
        <button key={value} type="button" aria-pressed={value === props.isOn} onClick={() => props.set(value)}>
          {value ? props.on : props.off}
        </button>
      ))}
    </p>
  );
}

/** Its content is fetched only once it is open. */
export function Foldout({ index, summary, children }: WithChildren & { index: number; summary: ComponentChildren }) {
  const [isOpen, setOpen] = useState(index < FILES_OPEN_AT_FIRST);
  return (
    <details class="file" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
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
            <Foldout
              key={file.path + file.digest}
              index={index}
              summary={
                <>
                  <code>{file.path}</code>
                  <small>{size(file.size)}</small>
                  <Download digest={file.digest} name={file.path} />
                </>
              }
            >
              <FileContent file={file} />
            </Foldout>
          ))}
          <Pager of={folder} turn={setPage} />
        </>
      )}
    </Loaded>
  );
}
