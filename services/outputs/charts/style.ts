/** In pixels. Text is measured by counting its characters, so the font must be monospaced. */
export const NAME_SIZE = 13;
export const LABEL_SIZE = 11;

/** For the charts of `machineSvg`. A page may set any of the variables on `:root` or nearer. */
export const CHART_CSS = `:where(:root) {
  --chart-background: #ffffff; --chart-group: #f6f7f9; --chart-state: #f6f7f9; --chart-border: #9aa3b0;
  --chart-line: #737d8c; --chart-text: #1b2330; --chart-label: #4b5565;
  --chart-active: #1d5fd6; --chart-active-fill: #d9e7ff; --chart-taken: #b8430b;
}
@media (prefers-color-scheme: dark) {
  :where(:root) {
    --chart-background: #12161d; --chart-group: #191e27; --chart-state: #232a36; --chart-border: #566173;
    --chart-line: #8490a2; --chart-text: #e8ecf2; --chart-label: #aeb8c7;
    --chart-active: #7db0ff; --chart-active-fill: #1c3c70; --chart-taken: #ffab66;
  }
}
.statechart { font-family: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
.statechart text { font-size: ${LABEL_SIZE}px; fill: var(--chart-label); }
.statechart .state-name { font-size: ${NAME_SIZE}px; font-weight: 600; fill: var(--chart-text); }
.statechart .state rect { fill: var(--chart-state); stroke: var(--chart-border); }
.statechart .state .parallel-box { fill: var(--chart-group); }
.statechart .state :is(.machine-box, .compound-box, .region-box) { fill: var(--chart-background); }
.statechart .state .region-box { stroke-dasharray: 6 4; }
.statechart .state .final-ring { fill: none; }
.statechart .arrow-line { fill: none; stroke: var(--chart-line); stroke-width: 1.2; }
.statechart .arrow-head, .statechart .initial-dot { fill: var(--chart-line); }
.statechart .transition[data-event="always"] .arrow-line { stroke-dasharray: 4 3; }
.statechart .label-box { fill: var(--chart-background); }
.statechart .event-name { fill: var(--chart-text); }
.statechart .state.active rect:not(.machine-box) { stroke: var(--chart-active); }
.statechart .state.active .leaf-box { fill: var(--chart-active-fill); stroke-width: 2; }
.statechart .transition.taken .arrow-line { stroke: var(--chart-taken); stroke-width: 2.4; }
.statechart .transition.taken .arrow-head { fill: var(--chart-taken); }
.statechart .transition.taken text { fill: var(--chart-taken); font-weight: 700; }
`;
