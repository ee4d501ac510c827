import elkjs, { type ElkExtendedEdge, type ElkNode, type ElkPoint, type ElkShape } from "elkjs";
import { type Chart, type ChartState, type ChartTransition, labelOf, stayingIn } from "./chart.ts";
import { LABEL_SIZE, NAME_SIZE } from "./style.ts";

export const LINE_HEIGHT = 14;
export const NAME_HEIGHT = 30;
export const INSET = 12;
const DOT_SIZE = 10;
/** The widest of the usual monospaced fonts, as a share of the font's size. */
const CHARACTER_WIDTH = 0.61;

export interface Box extends ElkPoint {
  width: number;
  height: number;
}

export interface ArrowPath {
  points: ElkPoint[];
  label: Box | undefined;
}

/** Places in the whole picture, by the id of a state, a transition or `initialId`. */
export interface Placement {
  boxes: Map<string, Box>;
  routes: Map<string, ArrowPath>;
}

const EACH_PARENT = {
  "elk.spacing.nodeNode": "18",
  "elk.spacing.edgeNode": "14",
  "elk.spacing.edgeEdge": "12",
  "elk.spacing.edgeLabel": "4",
  "elk.layered.spacing.nodeNodeBetweenLayers": "12",
  "elk.layered.spacing.edgeNodeBetweenLayers": "12",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "10",
  "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
  "elk.layered.cycleBreaking.strategy": "DEPTH_FIRST",
  // Orders a state's children together with those around it, which saves crossings.
  "elk.layered.crossingMinimization.hierarchicalSweepiness": "1",
};

const WHOLE_CHART = {
  "elk.algorithm": "layered",
  "elk.direction": "DOWN",
  "elk.hierarchyHandling": "INCLUDE_CHILDREN",
  "elk.layered.thoroughness": "30",
  "elk.json.shapeCoords": "ROOT",
  "elk.json.edgeCoords": "ROOT",
  "elk.padding": "[top=1,left=1,bottom=1,right=1]",
};

/** The id of the dot that marks a compound state's first child, and of the arrow from it. */
export const initialId = (state: ChartState): string => `${state.id}:initial`;

export async function placeChart(chart: Chart): Promise<Placement> {
  const edges = chart.transitions.filter(({ stays }) => !stays).map(edgeOf);
  const graph: ElkNode = { id: "chart", layoutOptions: WHOLE_CHART, children: [nodeOf(chart, chart.root)], edges };
  const placement: Placement = { boxes: new Map(), routes: new Map() };
  collect(await new elkjs.default().layout(graph), placement);
  return placement;
}

function widthOf(lines: string[], size: number): number {
  return Math.ceil(Math.max(0, ...lines.map(({ length }) => length)) * size * CHARACTER_WIDTH);
}

function nodeOf(chart: Chart, state: ChartState): ElkNode {
  const lines = stayingIn(chart, state).flatMap(labelOf);
  const width = Math.max(widthOf([state.name], NAME_SIZE), widthOf(lines, LABEL_SIZE)) + 2 * INSET;
  const height = NAME_HEIGHT + (lines.length > 0 ? lines.length * LINE_HEIGHT + 4 : 0);
  if (state.states.length === 0) return { id: state.id, width, height };

  const children = state.states.map((child) => nodeOf(chart, child));
  const edges: ElkExtendedEdge[] = [];
  if (state.initial) {
    const id = initialId(state);
    children.unshift({ id, width: DOT_SIZE, height: DOT_SIZE });
    edges.push({ id: `${id}:arrow`, sources: [id], targets: [state.initial] });
  }
  // An arrow from outside comes in through the top, so it must pass to the right of the heading.
  const left = state !== chart.root && isEnteredMidway(chart, state) ? width - INSET : INSET;
  const padding = `[top=${height},left=${left},bottom=${INSET},right=${INSET}]`;
  return { id: state.id, children, edges, layoutOptions: { ...EACH_PARENT, "elk.padding": padding } };
}

function isEnteredMidway(chart: Chart, state: ChartState): boolean {
  const inside = (id: string) => id.startsWith(`${state.id}.`);
  return chart.transitions.some(({ source, target }) => inside(target) && !inside(source));
}

function edgeOf(transition: ChartTransition): ElkExtendedEdge {
  const lines = labelOf(transition);
  const label = { text: lines.join(" "), width: widthOf(lines, LABEL_SIZE) + 4, height: lines.length * LINE_HEIGHT };
  // A label that sits on its own arrow cannot be mistaken for a neighbour's.
  const labels = [{ ...label, layoutOptions: { "elk.edgeLabels.inline": "true" } }];
  return { id: transition.id, sources: [transition.source], targets: [transition.target], labels };
}

function boxOf({ x = 0, y = 0, width = 0, height = 0 }: ElkShape): Box {
  return { x, y, width, height };
}

function collect(node: ElkNode, placement: Placement): void {
  placement.boxes.set(node.id, boxOf(node));
  for (const { id, sections = [], labels: [label] = [] } of node.edges ?? []) {
    const points = sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
      startPoint,
      ...bendPoints,
      endPoint,
    ]);
    placement.routes.set(id.replace(/:arrow$/, ""), { points, label: label && boxOf(label) });
  }
  for (const child of node.children ?? []) collect(child, placement);
}
