import { figure } from "../../base/wording.ts";
import { RESAMPLES } from "../statistics/bootstrap.ts";
import { html, type Markup } from "./markup.ts";
import { plotMarkup } from "./plots.ts";
import type { Report } from "./report.ts";
import { chaptersOf, type Section } from "./sections.ts";
import { settingsChapters } from "./setting-sections.ts";
import { confidenceText } from "./wording.ts";

/** Every rule is under `.report`, and the colours follow `color-scheme`, so that another page can hold the body. */
export const REPORT_STYLE = `
.report { --ink: light-dark(#1c2128, #e4e8ed); --faint: light-dark(#59636e, #9ba5b0); --rule: light-dark(#d8dee4, #363c44);
  --blue: light-dark(#0b66c3, #62adff); --amber: light-dark(#a86400, #e3a93c); --violet: light-dark(#9440c4, #d09bf5);
  --green: light-dark(#1a7f4b, #56cc8b); --red: light-dark(#c62f3b, #ff8188); max-width: 860px; margin: 0 auto;
  padding: 8px 20px 40px; color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
.report h1 { font-size: 24px; margin: 36px 0 0 }
.report h2 { font-size: 17px; margin: 30px 0 10px }
.report p { margin: 6px 0 }
.report .wide { overflow-x: auto; margin: 10px 0 }
.report table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
.report :is(th, td) { padding: 5px 8px; border-bottom: 1px solid var(--rule); text-align: right; white-space: nowrap }
.report :is(th, td):first-child { text-align: left; white-space: normal; min-width: 11em }
.report :is(th, footer) { color: var(--faint) }
.report footer { margin-top: 36px; font-size: 13px }
.report svg { display: block; font-size: 13px }
.report .for-narrow { display: none; max-width: 420px }
@media (max-width: 680px) { .report .for-wide { display: none } .report .for-narrow { display: block } }
.report text { fill: var(--ink) }
.report .grid { stroke: var(--rule) }
.report .zero { stroke: var(--ink) }
.report .mark { color: var(--faint); fill: currentColor }
.report g.mark { stroke: currentColor; stroke-width: 2 }
.report .base path { stroke-dasharray: 2 4 }
.report .best-of-n path { stroke-dasharray: 8 4 }
.report .sequential path { stroke-dasharray: 12 3 2 3 }
.report .best-of-n { color: var(--amber) }
.report .parallel { color: var(--blue) }
.report .sequential { color: var(--violet) }
.report .better { color: var(--green) }
.report .worse { color: var(--red) }
`;

function tableMarkup([head = [], ...rows]: string[][]): Markup {
  const body = rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>\n`);
  return html`<div class="wide"><table>
<thead><tr>${head.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>
<tbody>${body}</tbody></table></div>`;
}

function sectionMarkup({ title, plot, rows, sentences = [], items }: Section): Markup {
  return html`<section><h2>${title}</h2>
${plot && html`<div class="wide">${plotMarkup(plot)}</div>`}
${rows && tableMarkup(rows)}
${sentences.map((sentence) => html`<p>${sentence}</p>\n`)}
${items && html`<ul>${items.map((item) => html`<li>${item}</li>\n`)}</ul>`}</section>\n`;
}

/** The report as one element, for any page that includes `REPORT_STYLE`. */
export function reportBody(report: Report): string {
  const chapters = [...settingsChapters(report), ...chaptersOf(report)].map(
    ({ title, sections }) => html`<h1>${title}</h1>\n${sections.map(sectionMarkup)}`,
  );
  const hasBases = report.runs.some(({ arms }) => arms.some(({ name }) => name === "base"));
  return html`<article class="report">${chapters}
<footer>${hasBases && html`Base is the mean of a task's base rollouts. `}Delivering nothing scores zero. A point is one percent of the full
score. Intervals come from ${figure(RESAMPLES)} seeded resamples of the tasks, and each stands alone: of many
comparisons between equal arms, about ${confidenceText(1 - report.confidence)} will look real.</footer></article>`
    .source;
}

/** One file that runs no script and loads nothing. */
export function reportPage(report: Report): string {
  const title = html`<title>harness2 report: ${report.runs.map(({ run }) => run).join(", ")}</title>`;
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
${title.source}
<style>${REPORT_STYLE}</style></head>
<body>${reportBody(report)}</body></html>
`;
}
