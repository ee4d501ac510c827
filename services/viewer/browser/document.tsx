import type { Block, Content } from "../content-views.ts";
import { Pager } from "./parts.tsx";

type Table = Extract<Block, { kind: "table" }>;

const NUMBER = /^[-−+(]?[$€£¥]?\s?\d[\d.,' ]*[%€)]?( \[computed\])?( \{.*\})?$/s;
/** The converters' marks: bold, struck out, and a cell's formula. */
const MARKS = /\*\*(.+?)\*\*|~~(.+?)~~|((?:\[computed\] )?\{(?:=|filled from ).*\}$)/;
const MARKED = ["span", "strong", "s", "small"] as const;

function marked(text: string) {
  return text.split(MARKS).map((part, index) => {
    const Tag = MARKED[index % MARKED.length] ?? "span";
    return part && <Tag key={index}>{part}</Tag>;
  });
}

function Grid({ head, rows, show }: Table & { show: (text: string) => ReturnType<typeof marked> | string }) {
  const width = Math.max(head.length, ...rows.map(({ length }) => length));
  const columns = Array.from({ length: width }, (_, column) => {
    const cells = rows.flatMap((row) => row[column] || []);
    return cells.filter((cell) => NUMBER.test(cell)).length * 2 > cells.length ? "number" : undefined;
  });
  const line = (Cell: "th" | "td", cells: string[]) =>
    columns.map((kind, column) => (
      <Cell key={column} class={kind}>
        {show(cells[column] ?? "")}
      </Cell>
    ));
  return (
    <div class="grid">
      <table>
        <thead>
          <tr>{line("th", head)}</tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>{line("td", row)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Document(props: { content: Extract<Content, { kind: "document" }>; turn: (page: number) => void }) {
  const { items, isConverted, isCut } = props.content;
  const show = (text: string) => (isConverted ? marked(text) : text);
  return (
    <div class="document">
      {items.map((block, index) => {
        if (block.kind === "table") return <Grid key={index} {...block} show={show} />;
        const Tag = block.kind === "heading" ? "h4" : "p";
        return <Tag key={index}>{show(block.text)}</Tag>;
      })}
      {isCut && <p class="faint">Long cells and wide tables are cut here. “Text” has all.</p>}
      <Pager of={props.content} turn={props.turn} />
    </div>
  );
}
