// Tells a harness's files from the project's own, by their paths alone.
import { posix } from "node:path";
import { isWithin } from "../../base/paths.ts";

/** What Claude Code loads from a plugin's folder. */
export const PLUGIN_PARTS = ["skills", "agents", "commands", "hooks", "output-styles", ".mcp.json", ".lsp.json"];
export const PLUGIN_MANIFEST = ".claude-plugin/plugin.json";
export const MARKETPLACE = ".claude-plugin/marketplace.json";

const INSTRUCTIONS = /(?:^|\/)(?:CLAUDE(?:\.local)?|AGENTS(?:\.override)?)\.md$/;
const AGENT_FOLDER = /(?:^|\/)\.(?:claude|claude-plugin|codex|agents|opencode)(?:\/|$)/;
const AT_THE_TOP = /^(?:\.mcp\.json$|opencode\.jsonc?$|harness\/(?:scripts\/|hooks\.json$))/;

export function isHarnessPath(path: string, plugins: string[]): boolean {
  return (
    [INSTRUCTIONS, AGENT_FOLDER, AT_THE_TOP].some((pattern) => pattern.test(path)) ||
    plugins.some((plugin) => PLUGIN_PARTS.some((part) => isWithin(path, posix.join(plugin, part))))
  );
}
