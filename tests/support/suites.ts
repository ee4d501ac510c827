// Which test files a run takes.

const inTests = (...patterns: string[]) => new RegExp(`^tests/(${patterns.join("|")})`);

/** What `--core` runs: the tests that start no server, agent, converter or browser. */
const CORE = inTests(
  "(events|machines|base|projections|decisions|roles)/",
  "(harness|tasks|launch|launch/settings)/[^/]+$",
  "outputs/(charts/activity|report/figures)",
  "simulation/replay",
);

/** Over half of the whole time: real agent CLIs, browsers, containers and clusters, installs, and searches of many seeds. */
const LONG = inTests(
  "agents/(cli/(?!settings)|acp/(gemini|pi)|sandbox/container)",
  "(harbor|coordinator/cluster|client/paid|fuzz)/",
  "viewer/(?!server|views|change-views)",
  "release/(install|changed-code)",
  "docs/commands",
  "documents/agent-clis",
  "simulation/(learn/)?seeds",
  "learn-world/rates",
  "client/resume-property",
);

/** These go first, so that none is left running alone at the end. */
const FIRST = /simulation|cluster|release|resume|docs|flaky|client\/(learn|mine)|demo/;

export interface Choice {
  /** Only the files whose path holds one of these, long or not. */
  words: string[];
  core: boolean;
  all: boolean;
}

export function chooseFiles(files: string[], { words, core, all }: Choice): { chosen: string[]; leftOut: string[] } {
  const asked = files
    .filter((file) => words.length === 0 || words.some((word) => file.includes(word)))
    .filter((file) => !core || CORE.test(file))
    .sort((a, b) => Number(FIRST.test(b)) - Number(FIRST.test(a)) || (a < b ? -1 : 1));
  const leftOut = all || words.length > 0 ? [] : asked.filter((file) => LONG.test(file));
  return { chosen: asked.filter((file) => !leftOut.includes(file)), leftOut };
}
