// SVG plots. Their colours come from the page's style, and every value in them is also in a table.

import type { ArmFigures } from "./figures.ts";
import { html, type Markup } from "./markup.ts";
import type { Slice } from "./report.ts";
import type { NamedDifference, Plot } from "./sections.ts";
import { conclusionText, confidenceText, intervalText, percent, points } from "./wording.ts";

const WIDE = 860;
/** For a phone, where the wide drawing would be cropped or too small to read. */
const NARROW = 350;
const ROW_HEIGHT = 30;
const AXIS_HEIGHT = 28;
const LINES_HEIGHT = 240;
const CHARACTER_WIDTH = 7;
const SCORE_TICKS = [0, 0.25, 0.5, 0.75, 1];
const GAP_REACHES = [0.02, 0.05, 0.1, 0.2, 0.3, 0.5];

type Scale = (value: number) => number;

function scale(low: number, high: number, from: number, to: number): Scale {
  return (value) => from + ((value - low) / (high - low)) * (to - from);
}

const middleOf = (row: number) => (row + 0.5) * ROW_HEIGHT;

function svg(width: number, label: string, height: number, marks: Markup[]): Markup {
  return html`<svg class="${width === WIDE ? "for-wide" : "for-narrow"}" role="img" aria-label="${label}" viewBox="0 0 ${width} ${height + AXIS_HEIGHT}">${marks}</svg>`;
}

function text(x: number, y: number, anchor: "start" | "middle" | "end", words: string): Markup {
  return html`<text x="${x}" y="${y + 4}" text-anchor="${anchor}">${words}</text>`;
}

function gridLine(x: number, height: number, label: string, style = "grid"): Markup {
  return html`<path class="${style}" d="M${x} 0V${height}"/>${text(x, height + 14, "middle", label)}`;
}

function scorePlot(arms: ArmFigures[], width: number): Markup {
  const x = scale(0, 1, 100, width - 70);
  const height = arms.length * ROW_HEIGHT;
  const bars = arms.map(({ name, score }, row) => {
    const [y, end] = [middleOf(row), x(score ?? 0)];
    return html`${text(x(0) - 10, y, "end", name)}
<rect class="mark ${name}" x="${x(0)}" y="${y - 9}" width="${end - x(0)}" height="18" rx="2"/>
${text(end + 8, y, "start", score === null ? "ungraded" : percent(score))}`;
  });
  const grid = SCORE_TICKS.map((tick) => gridLine(x(tick), height, `${tick * 100}%`));
  return svg(width, "The mean score of each arm", height, [...grid, ...bars]);
}

function differencePlot(differences: NamedDifference[], confidence: number, width: number): Markup {
  const ends = differences.flatMap(({ mean, interval }) => [mean ?? 0, interval?.low ?? 0, interval?.high ?? 0]);
  const reach = GAP_REACHES.find((limit) => ends.every((end) => Math.abs(end) <= limit)) ?? 1;
  const left = Math.max(...differences.map(({ label }) => label.length)) * CHARACTER_WIDTH + 20;
  // In the narrow drawing each row's words have a line of their own, above its mark.
  const isWide = width === WIDE;
  const x = isWide ? scale(-reach, reach, left, width - 150) : scale(-reach, reach, 24, width - 24);
  const height = differences.length * ROW_HEIGHT * (isWide ? 1 : 2);
  const rows = differences.map((difference, row) => {
    const { label, mean, interval, verdict } = difference;
    const y = middleOf(isWide ? row : 2 * row + 0.8);
    const words = conclusionText(difference);
    return html`${isWide ? text(left - 14, y, "end", label) : text(0, middleOf(2 * row), "start", `${label}: ${words}`)}
<g class="mark ${verdict}"><title>${label}: ${points(mean)} (${intervalText(difference)})</title>
${interval !== null && html`<path d="M${x(interval.low)} ${y}H${x(interval.high)}"/>`}
${mean !== null && html`<circle cx="${x(mean)}" cy="${y}" r="4"/>`}</g>
${isWide && text(x(reach) + 14, y, "start", words)}`;
  });
  const grid = [-1, -0.5, 0, 0.5, 1].map((share) =>
    gridLine(x(share * reach), height, points(share * reach), share === 0 ? "zero" : "grid"),
  );
  const label = `Paired differences in points, with their ${confidenceText(confidence)} intervals`;
  return svg(width, label, height, [...grid, ...rows]);
}

function positionPlot(bands: Slice[], width: number): Markup {
  const [left, right] = [50, width - (width === WIDE ? 130 : 4)];
  const x = scale(-0.5, bands.length - 0.5, left, right);
  const y = scale(0, 1, LINES_HEIGHT, 10);
  const grid = SCORE_TICKS.map(
    (tick) =>
      html`<path class="grid" d="M${left} ${y(tick)}H${right}"/>${text(left - 8, y(tick), "end", `${tick * 100}%`)}`,
  );
  const axis = bands.map(({ label }, band) => text(x(band), LINES_HEIGHT + 16, "middle", label));
  const lines = (bands[0]?.arms ?? []).map(({ name }, column) => {
    const scores = bands.map(({ arms }) => arms[column]?.score ?? null);
    const marks = scores.map((score, band) => {
      if (score === null) return false;
      const before = scores[band - 1] ?? null;
      return html`${before !== null && html`<path d="M${x(band - 1)} ${y(before)}L${x(band)} ${y(score)}"/>`}
<circle cx="${x(band)}" cy="${y(score)}" r="3"><title>${name}: ${percent(score)}</title></circle>`;
    });
    const [keyX, key] =
      width === WIDE ? [right + 14, middleOf(column)] : [left, LINES_HEIGHT + AXIS_HEIGHT + middleOf(column)];
    return html`<g class="mark ${name}">${marks}<path d="M${keyX} ${key}h26"/></g>
${text(keyX + 34, key, "start", name)}`;
  });
  const height = LINES_HEIGHT + (width === WIDE ? 0 : lines.length * ROW_HEIGHT);
  return svg(width, "The mean score of each arm by position in the stream", height, [...grid, ...axis, ...lines]);
}

function drawn(plot: Plot, width: number): Markup {
  if (plot.kind === "scores") return scorePlot(plot.arms, width);
  return plot.kind === "differences"
    ? differencePlot(plot.differences, plot.confidence, width)
    : positionPlot(plot.bands, width);
}

/** The page's style shows the one of the two that fits. */
export function plotMarkup(plot: Plot): Markup {
  return html`${drawn(plot, WIDE)}${drawn(plot, NARROW)}`;
}
