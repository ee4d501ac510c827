import { type Chart, type ChartState, labelOf, leavesRoot, stayingIn } from "./chart.ts";

const nodeId = (id: string): string => id.replace(/\W/g, "_");
const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

/** Mermaid has no frame for the machine itself, so what the root takes leaves from a state called "any state". */
export function mermaidOf(chart: Chart): string {
  const { root, transitions } = chart;
  const hasOwnTransitions = transitions.some(({ source }) => source === root.id);
  const anyState = hasOwnTransitions ? leafLines(chart, { ...root, name: "any state" }) : [];
  const arrows = transitions
    .filter(({ stays }) => !stays)
    .map((transition) => {
      const label = labelOf(transition).slice(0, leavesRoot(transition) ? -1 : undefined);
      const arrow = `${nodeId(transition.source)} --> ${nodeId(transition.target)}`;
      return label.length > 0 ? `${arrow} : ${label.join(" ")}` : arrow;
    });
  return `${["stateDiagram-v2", ...indented([...anyState, ...childLines(chart, root), ...arrows])].join("\n")}\n`;
}

function leafLines(chart: Chart, state: ChartState): string[] {
  const id = nodeId(state.id);
  const staying = stayingIn(chart, state).map((transition) => `${id} : ${labelOf(transition).join(" ")}`);
  return [`state "${state.name}" as ${id}`, ...staying, ...(state.type === "final" ? [`${id} --> [*]`] : [])];
}

function childLines(chart: Chart, state: ChartState): string[] {
  const children = state.states.flatMap((child, index) => [
    ...(state.type === "parallel" && index > 0 ? ["--"] : []),
    ...stateLines(chart, child),
  ]);
  return state.initial ? [...children, `[*] --> ${nodeId(state.initial)}`] : children;
}

function stateLines(chart: Chart, state: ChartState): string[] {
  if (state.states.length === 0) return leafLines(chart, state);
  const heading = [state.name, ...stayingIn(chart, state).flatMap(labelOf)].join(" ");
  return [`state "${heading}" as ${nodeId(state.id)} {`, ...indented(childLines(chart, state)), "}"];
}
