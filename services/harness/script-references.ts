import { hooksIn } from "./hooks.ts";
import { briefly } from "./problems.ts";
import { HOOKS_PATH, isScript, skillFolder, skillName } from "./surface.ts";
import type { Texts } from "./texts.ts";

/** The look-behind passes over the tail of someone else's path, such as `input/scripts/x.py` or a URL. */
const REFERENCE =
  /(?<![\p{L}\p{N}_./\\~-])(?:\.\/)?(?<root>(?:context\/)?harness\/)?(?<path>(?:skills\/[\w-]+\/)?scripts\/[\p{L}\p{N}_./-]+)(?<wildcard>[*<{[$])?/gu;
/** Without `harness/` before it, only an extension tells a script from prose such as "scripts/tools". */
const SCRIPT_EXTENSION = /\.(?:py|[cm]?js|ts|sh|bash|rb|pl)$/;

/** Every script that the harness's text or hooks invoke must be there when the solver looks for it. */
export function referenceProblems(texts: Texts, hasOwnScripts: boolean): string[] {
  return [...texts]
    .filter(([path]) => !isScript(path) && (path === HOOKS_PATH || isRead(path)))
    .flatMap(([path, text]) =>
      [...(path === HOOKS_PATH ? hookCommands(text) : text).matchAll(REFERENCE)].flatMap(({ groups = {} }) => {
        const problem = (groups.root || !hasOwnScripts) && referenceProblem(texts, path, groups);
        return problem ? [`${path}: ${problem}`] : [];
      }),
    );
}

/** A skill's references often quote other projects' commands. */
function isRead(path: string): boolean {
  return path.endsWith(".md") && (!skillFolder(path) || skillName(path) !== undefined);
}

function referenceProblem(texts: Texts, from: string, reference: Record<string, string>): string | undefined {
  const { root, path = "", wildcard } = reference;
  // A full stop after a path ends the sentence.
  const script = path.replace(/(?<!\.)\.+$/, "");
  if (wildcard && !SCRIPT_EXTENSION.test(script)) return undefined;
  if (script.endsWith("/") || (!root && !SCRIPT_EXTENSION.test(script))) return undefined;
  if (root?.startsWith("context/")) return `a solver has no context/ folder; write harness/${briefly(script)}`;
  const skill = root ? undefined : skillName(from);
  if (texts.has(script) || (skill && texts.has(`skills/${skill}/${script}`))) return undefined;
  return `invokes ${briefly(script)}, which is not in the harness; add it, remove the mention, or give its full path`;
}

function hookCommands(text: string): string {
  const hooks = hooksIn(text);
  return [...hooks.PreToolUse, ...hooks.PostToolUse].map(({ command }) => command).join("\n");
}
