const PURE = "^(events|machines|services/projections)/";

function forbid(name, comment, from, to) {
  return { name, comment, severity: "error", from, to };
}

module.exports = {
  forbidden: [
    forbid(
      "events-stand-alone",
      "Imports run one way: services, machines, events.",
      { path: "^events/" },
      { path: "^(machines|services)/" },
    ),
    forbid(
      "core-uses-no-service",
      "Replay must give the same answer anywhere.",
      { path: PURE },
      { path: "^services/", pathNot: PURE },
    ),
    forbid(
      "machines-use-no-projection",
      "Projections read the machines, never the reverse.",
      { path: "^machines/" },
      { path: "^services/projections/" },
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
      "coordinator-and-worker-stay-apart",
      "They talk only through JetStream, even in one process.",
      { path: "^services/(coordinator|worker)/" },
      { path: "^services/(coordinator|worker)/", pathNot: "^services/$1/" },
    ),
    forbid("source-uses-no-test", "Tests are not shipped.", {}, { path: "^tests/" }),
    forbid("no-cycles", "A cycle hides which file depends on which.", {}, { circular: true }),
    {
      ...forbid(
        "no-folder-cycles",
        "Two services that import each other are one.",
        { path: "^services/[^/]+$" },
        { circular: true },
      ),
      scope: "folder",
    },
    forbid("imports-resolve", "An import that is not found would escape these rules.", {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default", "types"] },
  },
};
