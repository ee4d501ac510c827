import { isScript, skillName } from "../surface.ts";
import type { Layout } from "./layouts.ts";
import { type Rewrite, unchanged } from "./saved-text.ts";

const PATH =
  /(?<![\p{L}\p{N}_./\\~$-])(?:"\$\{?CLAUDE_PROJECT_DIR\}?"\/|\$\{?CLAUDE_PROJECT_DIR\}?\/|\.\/)?([\p{L}\p{N}_./-]*[\p{L}\p{N}_])/gu;
const OF_PROJECT = "project/";

/**
 * A run finds a script under `harness/`, and a project where its layout keeps it. A project's own `scripts/build.sh`
 * is no part of the harness, so inside it that is called `project/scripts/build.sh`.
 */
export function scriptPaths(
  layout: Layout,
  sources: Map<string, string>,
  file: string,
): [inward: Rewrite, outward: Rewrite] {
  if (!layout.instructions || isScript(file)) return [unchanged, unchanged];
  const scripts = [...sources].filter(([path]) => isScript(path));
  const toProject = new Map(scripts.map(([path, source]) => [`harness/${path}`, source]));
  const toHarness = new Map(scripts.map(([path, source]) => [source, `harness/${path}`]));
  const skill = skillName(file);
  const isOfProject = (path: string) =>
    /^(?:skills\/[\w-]+\/)?scripts\/.*\.\w+$/.test(path) &&
    !sources.has(path) &&
    !sources.has(`skills/${skill}/${path}`);
  const outside = (path: string) => path.startsWith(OF_PROJECT) && isOfProject(path.slice(OF_PROJECT.length));
  const rewriting =
    (moved: (path: string) => string | undefined): Rewrite =>
    (text) =>
      text.replace(PATH, (whole, path: string) => {
        const target = moved(path) ?? path;
        return target === path ? whole : target;
      });
  return [
    rewriting((path) => toHarness.get(path) ?? (isOfProject(path) ? OF_PROJECT + path : undefined)),
    rewriting((path) => toProject.get(path) ?? (outside(path) ? path.slice(OF_PROJECT.length) : undefined)),
  ];
}
