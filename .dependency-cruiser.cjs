/** A folder of services/ imports only from the rows above its own. */
const LAYERS = [
  ["base"],
  ["projections"],
  ["decisions"],
  ["store", "harness", "documents"],
  ["agents", "tasks"],
  ["checkouts"],
  ["roles"],
  ["coordinator", "worker", "outputs"],
  ["launch"],
  ["viewer"],
  ["client"],
  ["cli"],
];
/** It runs any method, and names none but in the table. */
const ENGINE =
  "^((events|machines|services/(projections|decisions))/[^/]+$|services/(store|coordinator|worker|outputs/audit)/)";
const METHODS = "/(refine|grade|compare|learn)/";
const PURE = "^(events|machines|services/(projections|decisions))/";

function forbid(name, comment, from, to) {
  return { name, comment, severity: "error", from, to };
}

const layerRules = LAYERS.flatMap((row, index) =>
  row.map((layer) =>
    forbid(
      `${layer}-imports-from-above`,
      "A layer can be read, and changed, without those below it.",
      { path: `^services/${layer}/` },
      { path: "^services/", pathNot: `^services/(${[layer, ...LAYERS.slice(0, index).flat()].join("|")})/` },
    ),
  ),
);

module.exports = {
  forbidden: [
    forbid(
      "events-stand-alone",
      "Imports run one way: services, machines, events.",
      { path: "^events/" },
      { path: "^(machines|services)/" },
    ),
    forbid(
      "machines-use-no-service",
      "Replay must give the same answer anywhere.",
      { path: "^machines/" },
      { path: "^services/" },
    ),
    ...layerRules,
    forbid(
      "engine-knows-no-method",
      "A new method then changes no file of the engine but the table.",
      { path: ENGINE, pathNot: "^services/decisions/methods.ts$" },
      { path: METHODS },
    ),
    forbid(
      "shape-stays-in-the-charts",
      "What a method will call is read from its outline, so that it is said once.",
      { pathNot: "^machines/refine/" },
      { path: "^machines/refine/labels.ts$" },
    ),
    forbid(
      "services-lie-in-layers",
      "A file outside them would escape their rules.",
      {},
      { path: "^services/", pathNot: `^services/(${LAYERS.flat().join("|")})/` },
    ),
    forbid(
      "core-does-no-io",
      "Of Node's modules the core may use only those that compute.",
      { path: PURE },
      { dependencyTypes: ["core"], pathNot: "^(node:)?(crypto|path|util)(/|$)" },
    ),
    forbid(
      "only-the-store-speaks-nats",
      "A change of client then touches one folder.",
      { pathNot: "^services/store/" },
      { path: "node_modules/(nats|@nats-io)/" },
    ),
    forbid(
      "libraries-are-installed-or-bundled",
      "A user's install has no development dependency but those that the build bundles.",
      { pathNot: "^services/viewer/browser/" },
      { dependencyTypes: ["npm-dev"], pathNot: "node_modules/(ai|@ai-sdk|sql[.]js|@types)/" },
    ),
    forbid("source-uses-no-test", "Tests are not shipped.", {}, { path: "^tests/" }),
    forbid("no-cycles", "A cycle hides which file depends on which.", {}, { circular: true }),
    forbid("imports-resolve", "An import that is not found would escape these rules.", {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default", "types"] },
  },
};
