import {
  type Chart,
  type ChartState,
  type ChartTransition,
  EVENTLESS,
  labelOf,
  leavesRoot,
  statesUnder,
  stayingIn,
} from "./chart.ts";

/** JSON's quoting is also DOT's, line breaks included. */
const quoted = (text: string): string => JSON.stringify(text);
const clusterOf = (id: string): string => quoted(`cluster_${id}`);

const DEFAULTS = [
  'graph [compound=true, fontname="Helvetica", labeljust=l, labelloc=t];',
  'node [shape=box, style=rounded, fontname="Helvetica"];',
  'edge [fontname="Helvetica", fontsize=11];',
];

/** A state with children is a cluster. Graphviz joins only nodes, so each cluster has one with the state's id. */
export function dotOf(chart: Chart): string {
  const { root, transitions } = chart;
  const parents = new Map(statesUnder(root).flatMap((state) => (state.states.length > 0 ? [[state.id, state]] : [])));
  const arrows = transitions.filter(({ stays }) => !stays).map((transition) => arrowLine(transition, parents));
  return `${block(`digraph ${quoted(root.id)}`, [...DEFAULTS, ...stateLines(chart, root), ...arrows]).join("\n")}\n`;
}

function block(heading: string, lines: string[]): string[] {
  return [`${heading} {`, ...lines.map((line) => `  ${line}`), "}"];
}

function stateLines(chart: Chart, state: ChartState, style = "rounded"): string[] {
  const id = quoted(state.id);
  const staying = stayingIn(chart, state).map((transition) => labelOf(transition).join(" "));
  const label = quoted([state.name, ...staying].join("\n"));
  if (state.states.length === 0) return [`${id} [label=${label}${state.type === "final" ? ", peripheries=2" : ""}];`];
  const start = state.initial
    ? [`${id} [shape=point, width=0.12];`, `${id} -> ${quoted(state.initial)};`]
    : [`${id} [shape=point, style=invis];`];
  const childStyle = state.type === "parallel" ? "rounded,dashed" : "rounded";
  const children = state.states.flatMap((child) => stateLines(chart, child, childStyle));
  return block(`subgraph ${clusterOf(state.id)}`, [`label=${label}; style=${quoted(style)};`, ...start, ...children]);
}

function arrowLine(transition: ChartTransition, parents: Map<string, ChartState>): string {
  const { source, target, event } = transition;
  const left = leavesRoot(transition) ? undefined : parents.get(source);
  // Drawn from the cluster's last state and clipped at its border, the arrow leaves at the bottom.
  const tail = (left && statesUnder(left).at(-1)?.id) ?? source;
  const attributes = [
    `label=${quoted(labelOf(transition).join("\n"))}`,
    ...(event === EVENTLESS ? ["style=dashed"] : []),
    ...(left ? [`ltail=${clusterOf(source)}`] : []),
    ...(parents.has(target) ? [`lhead=${clusterOf(target)}`] : []),
  ];
  return `${quoted(tail)} -> ${quoted(target)} [${attributes.join(", ")}];`;
}
