// Two outputs, file by file.
import { useState } from "preact/hooks";
import { ChangedLines } from "./changes.tsx";
import { Download, FileContent, Foldout, type StoredFile, Switch } from "./files.tsx";
import { Loaded, Pager } from "./parts.tsx";
import { type Answers, useFixed } from "./query.ts";
import { counted, figure, size } from "./wording.ts";

export interface Side {
  label: string;
  /** A folder's digest. There is none for a rollout that failed. */
  output?: string;
}

type Sides = { left: Side; right: Side };
type Pair = Answers["pairs"]["items"][number];

function Differences({ left, right }: { left: StoredFile; right: StoredFile }) {
  const [page, setPage] = useState(1);
  return (
    <Loaded asked={useFixed("differences", { before: left.digest, after: right.digest, name: left.path, page })}>
      {(changes) => (
        <>
          {changes.total === 0 && <p class="faint remark">Their text is the same.</p>}
          <ChangedLines lines={changes.items[0]?.lines ?? []} />
          <Pager of={changes} turn={setPage} />
        </>
      )}
    </Loaded>
  );
}

function Half({ label, file }: { label: string; file?: StoredFile }) {
  return (
    <div class="half">
      <p class="links">
        <b>{label}</b>
        {file && <small class="wide-only">{size(file.size)}</small>}
        {file && <Download digest={file.digest} name={file.path} />}
      </p>
      {file ? <FileContent file={file} /> : <p class="faint remark">It has no such file.</p>}
    </div>
  );
}

function Halves({ pair, left, right }: Sides & { pair: Pair }) {
  const [byLine, setByLine] = useState(false);
  if (pair.left?.digest === pair.right?.digest) return <Half label="Both" file={pair.left} />;
  return (
    <>
      {pair.left && pair.right && pair.hasLines && (
        <Switch off="Side by side" on="Differences" isOn={byLine} set={setByLine} />
      )}
      {byLine && pair.left && pair.right ? (
        <>
          <p class="faint remark">{`− ${left.label}, + ${right.label}`}</p>
          <Differences left={pair.left} right={pair.right} />
        </>
      ) : (
        <div class="halves">
          <Half label={left.label} file={pair.left} />
          <Half label={right.label} file={pair.right} />
        </div>
      )}
    </>
  );
}

function standingOf(pair: Pair, { left, right }: Sides): string {
  if (!pair.left || !pair.right) return `only in ${(pair.left ? left : right).label}`;
  return pair.left.digest === pair.right.digest ? "the same" : "differs";
}

/** The files that differ come first. */
export function SideBySide(sides: Sides) {
  const [page, setPage] = useState(1);
  return (
    <Loaded asked={useFixed("pairs", { left: sides.left.output, right: sides.right.output, page })}>
      {(pairs) => (
        <div class="pairs">
          <p class="faint">
            {pairs.total === 0
              ? "Neither delivered anything."
              : `${counted(pairs.total, "file")}, ${figure(pairs.total - pairs.same)} different`}
          </p>
          {pairs.items.map((pair, index) => (
            <Foldout
              key={`${pair.path} ${pair.left?.digest} ${pair.right?.digest}`}
              index={index}
              summary={
                <>
                  <code>{pair.path}</code>
                  <small>{standingOf(pair, sides)}</small>
                </>
              }
            >
              <Halves pair={pair} {...sides} />
            </Foldout>
          ))}
          <Pager of={pairs} turn={setPage} />
        </div>
      )}
    </Loaded>
  );
}
