import type { ElkPoint } from "elkjs";
import { type Chart, type ChartState, type ChartTransition, labelOf, stayingIn } from "./chart.ts";
import { type MachineName, machineChart } from "./machines.ts";
import { type Box, INSET, initialId, LINE_HEIGHT, NAME_HEIGHT, type Placement, placeChart } from "./placement.ts";
import { CHART_CSS } from "./style.ts";

const HEAD_LENGTH = 7;
const CORNER_RADIUS = 6;
const drawn = new Map<MachineName, Promise<string>>();

/**
 * A machine's statechart, for a page that has `CHART_CSS`. The class `active` lights a `.state`, and `taken` a
 * `.transition`. Their `data-state` and `data-transition` are the ids that activity.ts gives.
 */
export function machineSvg(name: MachineName): Promise<string> {
  const svg = drawn.get(name) ?? draw(machineChart(name));
  drawn.set(name, svg);
  return svg;
}

/** The chart with its style inside, for a file of its own. */
export async function standaloneSvg(name: MachineName): Promise<string> {
  return (await machineSvg(name)).replace("\n", `\n<style>\n${CHART_CSS}</style>\n`);
}

async function draw(chart: Chart): Promise<string> {
  const placement = await placeChart(chart);
  const whole = placed(placement.boxes, chart.root.id);
  const [width, height] = [Math.ceil(whole.width) + 2, Math.ceil(whole.height) + 2];
  const arrows = chart.transitions.filter(({ stays }) => !stays).map((each) => arrowTransition(each, placement));
  const parts = [...stateParts(chart, chart.root, "machine-box", placement), ...arrows];
  const picture = { xmlns: "http://www.w3.org/2000/svg", viewBox: `0 0 ${width} ${height}`, width, height };
  const meaning = { class: "statechart", role: "img", "aria-label": `The ${chart.root.name} machine` };
  return `${element("svg", { ...picture, ...meaning }, `\n${parts.join("\n")}\n`)}\n`;
}

/** The groups are not nested as the states are, so that lighting a parent does not light its children. */
function stateParts(chart: Chart, state: ChartState, boxClass: string, placement: Placement): string[] {
  const box = placed(placement.boxes, state.id);
  const shapes = [element("rect", { class: boxClass, ...box, rx: 7 })];
  if (state.type === "final") shapes.push(element("rect", { class: "final-ring", ...shrunk(box, 3), rx: 4 }));
  const x = box.x + INSET;
  shapes.push(element("text", { class: "state-name", x, y: box.y + 19.5 }, escaped(state.name)));

  const parts = [element("g", { class: "state", "data-state": state.id }, shapes.join(""))];
  let y = box.y + NAME_HEIGHT - 4;
  for (const transition of stayingIn(chart, state)) {
    parts.push(transitionGroup(transition, labelLines(transition, { x, y }, "start")));
    y += labelOf(transition).length * LINE_HEIGHT;
  }
  if (state.initial) parts.push(initialMark(initialId(state), placement));
  for (const child of state.states) {
    parts.push(...stateParts(chart, child, boxClassOf(child, state), placement));
  }
  return parts;
}

function boxClassOf(state: ChartState, parent: ChartState): string {
  if (state.states.length === 0) return "leaf-box";
  if (state.type === "parallel") return "parallel-box";
  return parent.type === "parallel" ? "region-box" : "compound-box";
}

function initialMark(id: string, placement: Placement): string {
  const { x, y, width } = placed(placement.boxes, id);
  const dot = element("circle", { class: "initial-dot", cx: x + width / 2, cy: y + width / 2, r: width / 2 });
  return element("g", { class: "initial" }, dot + arrow(placed(placement.routes, id).points));
}

function arrowTransition(transition: ChartTransition, placement: Placement): string {
  const { points, label } = placed(placement.routes, transition.id);
  if (!label) throw new Error(`the placement has no place for the label of ${transition.id}`);
  const backing = element("rect", { class: "label-box", ...label, rx: 3 });
  const lines = labelLines(transition, { x: label.x + label.width / 2, y: label.y }, "middle");
  return transitionGroup(transition, arrow(points) + backing + lines);
}

function labelLines(transition: ChartTransition, { x, y }: ElkPoint, anchor: "start" | "middle"): string {
  const lines = labelOf(transition).map((line, index) => {
    const place = { x, y: y + index * LINE_HEIGHT + 10.5, "text-anchor": anchor };
    return element("text", { class: line === transition.event ? "event-name" : "condition", ...place }, escaped(line));
  });
  return lines.join("");
}

function transitionGroup(transition: ChartTransition, content: string): string {
  const { id, source, target, event, actions } = transition;
  const data = { "data-source": source, "data-target": target, "data-event": event, "data-transition": id };
  const tip = [labelOf(transition).join(" "), ...actions].join(" / ");
  return element("g", { class: "transition", ...data }, element("title", {}, escaped(tip)) + content);
}

/** A line with round corners, and a head of its own: a shared marker could not be lit with it. */
function arrow(points: ElkPoint[]): string {
  const [beforeTip, tip] = points.slice(-2);
  if (!beforeTip || !tip) throw new Error("the placement left an arrow without a route");
  const base = toward(tip, beforeTip, HEAD_LENGTH);
  const steps = points.map((point, index) => {
    const [previous, next] = [points[index - 1], points[index + 1]];
    if (!previous) return `M${pair(point)}`;
    if (!next) return `L${pair(base)}`;
    const radius = Math.min(CORNER_RADIUS, distance(point, previous) / 2, distance(point, next) / 2);
    return `L${pair(toward(point, previous, radius))}Q${pair(point)} ${pair(toward(point, next, radius))}`;
  });
  const [dx, dy] = [(tip.y - base.y) / 2, (base.x - tip.x) / 2];
  const head = [tip, { x: base.x + dx, y: base.y + dy }, { x: base.x - dx, y: base.y - dy }];
  return (
    element("path", { class: "arrow-line", d: steps.join("") }) +
    element("polygon", { class: "arrow-head", points: head.map(pair).join(" ") })
  );
}

const distance = (from: ElkPoint, to: ElkPoint): number => Math.hypot(to.x - from.x, to.y - from.y);
const rounded = (value: number): number => Math.round(value * 10) / 10;
const pair = ({ x, y }: ElkPoint): string => `${rounded(x)},${rounded(y)}`;
const escaped = (text: string): string => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function toward(from: ElkPoint, to: ElkPoint, length: number): ElkPoint {
  const share = length / (distance(from, to) || 1);
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

function shrunk({ x, y, width, height }: Box, by: number): Box {
  return { x: x + by, y: y + by, width: width - 2 * by, height: height - 2 * by };
}

function placed<Place>(places: Map<string, Place>, id: string): Place {
  const place = places.get(id);
  if (!place) throw new Error(`the placement has no place for ${id}`);
  return place;
}

function element(name: string, attributes: Record<string, string | number>, content = ""): string {
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${typeof value === "number" ? rounded(value) : escaped(value)}"`,
  );
  return `<${name}${written.join("")}${content ? `>${content}</${name}>` : "/>"}`;
}
