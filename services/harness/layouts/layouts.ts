import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { refuseFile } from "../../base/refusal.ts";
import { ALWAYS_ON_PATHS, HOOKS_PATH } from "../surface.ts";

export const LAYOUT_NAMES = ["portable", "opencode", "codex", "claude-code", "original"] as const;
export type LayoutName = (typeof LAYOUT_NAMES)[number];

/** A file, or a folder ending in a slash, and where a layout keeps it. Of two places, new files go to the first. */
type Place = [inHarness: string, inProject: string];

export interface Layout {
  name: LayoutName;
  /** One file that holds all four always-on texts. */
  instructions?: string;
  places: Place[];
  /** Folders of the agent's own, whose other entries are reported as unread. */
  folders: string[];
  tomlSubagents?: true;
}

const SHARED = ["guardrails.md", "tools.md", HOOKS_PATH, "skills/", "subagents/", "scripts/"];
const unmoved = (paths: string[]) => paths.map((path): Place => [path, path]);
/** No agent CLI has a folder for scripts. In this one they keep the path by which a harness's text names them. */
const SCRIPTS: Place = ["scripts/", "harness/scripts/"];

export const LAYOUTS: Record<LayoutName, Layout> = {
  portable: { name: "portable", places: unmoved(["system.md", "memory.md", ...SHARED]), folders: [] },
  original: {
    name: "original",
    places: [["system.md", "systemprompt.md"], ["memory.md", "LongTermMEMORY.md"], ...unmoved(SHARED)],
    folders: [],
  },
  "claude-code": {
    name: "claude-code",
    instructions: "CLAUDE.md",
    places: [
      ["skills/", ".claude/skills/"],
      ["subagents/", ".claude/agents/"],
      [HOOKS_PATH, ".claude/settings.json"],
      SCRIPTS,
      ["scripts/", ".claude/hooks/"],
    ],
    folders: [".claude"],
  },
  codex: {
    name: "codex",
    instructions: "AGENTS.md",
    places: [
      ["skills/", ".agents/skills/"],
      ["subagents/", ".codex/agents/"],
      [HOOKS_PATH, ".codex/hooks.json"],
      SCRIPTS,
      ["scripts/", ".codex/hooks/"],
    ],
    folders: [".codex", ".agents"],
    tomlSubagents: true,
  },
  opencode: {
    name: "opencode",
    instructions: "AGENTS.md",
    places: [
      ["skills/", ".opencode/skills/"],
      ["subagents/", ".opencode/agents/"],
      [HOOKS_PATH, "harness/hooks.json"],
      SCRIPTS,
    ],
    folders: [".opencode"],
  },
};

/** Names at a project's top that point to a layout. The most marks win, and the earlier layout wins a tie. */
export const MARKS: [LayoutName, string[]][] = [
  ["original", ["systemprompt.md", "longtermmemory.md"]],
  ["claude-code", ["claude.md", ".claude"]],
  ["codex", ["agents.md", ".codex", ".agents"]],
  ["opencode", ["agents.md", ".opencode", "opencode.json", "opencode.jsonc"]],
];

export async function detectLayout(directory: string): Promise<Layout> {
  const listed = existsSync(directory) ? await readdir(directory).catch(refuseFile(directory)) : [];
  const names = new Set(listed.map((name) => name.toLowerCase()));
  if (names.has("system.md")) return LAYOUTS.portable;
  if (names.has("systemprompt.md")) return LAYOUTS.original;
  const scored = MARKS.map(([name, marks]) => {
    const { instructions, places } = LAYOUTS[name];
    const filled = instructions
      ? places.filter(([, place]) => place[0] === "." && existsSync(join(directory, place)))
      : [];
    return { name, score: marks.filter((mark) => names.has(mark)).length + filled.length };
  });
  return LAYOUTS[
    scored.reduce((best, next) => (next.score > best.score ? next : best), { name: "portable", score: 0 }).name
  ];
}

const holds = (place: string, path: string) => (place.endsWith("/") ? path.startsWith(place) : path === place);

export function pathInProject(layout: Layout, path: string): string {
  if (layout.instructions && ALWAYS_ON_PATHS.includes(path)) return layout.instructions;
  const [from, to] = layout.places.find(([place]) => holds(place, path)) ?? ["", ""];
  const moved = to + path.slice(from.length);
  return layout.tomlSubagents && from === "subagents/" ? moved.replace(/\.md$/, ".toml") : moved;
}

export function pathInHarness(layout: Layout, path: string): string | undefined {
  const place = layout.places.find(([, place]) => holds(place.toLowerCase(), path.toLowerCase()));
  if (!place) return undefined;
  const moved = place[0] + path.slice(place[1].length);
  if (!layout.tomlSubagents || place[0] !== "subagents/") return moved;
  return /\.toml$/i.test(moved) ? moved.replace(/toml$/i, "md") : undefined;
}
