// A result in the command line's own sentences and tables.
import type { Section } from "../../outputs/report/sections.ts";
import { WithCommands } from "./advice.tsx";
import type { Tone } from "./wording.ts";

const TONES: Record<string, Tone> = { better: "ok", worse: "failed", "gate-failed": "failed" };

export function Verdict({
  verdict,
  headline,
  sentences,
}: {
  verdict: string | null;
  headline: string;
  sentences: string[];
}) {
  return (
    <div class={`verdict ${TONES[verdict ?? ""] ?? "pending"}`}>
      <h2>{headline}</h2>
      {sentences.map((sentence) => (
        <p key={sentence}>
          <WithCommands text={sentence} />
        </p>
      ))}
    </div>
  );
}

/** On a phone each row is a list, and `data-name` labels its cells. */
function Table({ rows: [head = [], ...rows] }: { rows: string[][] }) {
  return (
    <table class="account">
      <thead>
        <tr>
          {head.map((cell) => (
            <th key={cell} scope="col">
              {cell}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row[0]}>
            {row.map((cell, column) => (
              <td key={head[column]} data-name={head[column]}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Sections({ sections }: { sections: Section[] }) {
  return (
    <>
      {sections.map(({ title, rows, sentences = [], items = [] }) => (
        <section key={title} class="remarks">
          <h2>{title}</h2>
          {rows && <Table rows={rows} />}
          {[...sentences, ...items].map((sentence) => (
            <p key={sentence}>{sentence}</p>
          ))}
        </section>
      ))}
    </>
  );
}
