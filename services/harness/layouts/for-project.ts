// A stored harness as the files that `apply` gives one folder.
import type { Files } from "../../base/blobs/folder.ts";
import { Origin, originOf } from "../origin.ts";
import { isScript, PROJECT_FOLDER } from "../surface.ts";
import { filesOf, textsOf } from "../texts.ts";
import { type LaidOut, layOut, layOutPortable } from "./lay-out.ts";
import { agentLayout, type LayoutName } from "./layouts.ts";
import { layOutFor } from "./translate.ts";

const IN_ORIGINAL = new Map([
  ["system.md", "systemprompt.md"],
  ["memory.md", "LongTermMEMORY.md"],
]);
/** Release 1 read the scripts of these folders as `scripts/FILE`. */
const HOOK_SCRIPT = /^project\/(\.(?:claude|codex)\/hooks\/([^/]+))$/;
/** It also called the project's own `scripts/FILE` this. */
const OWN_SCRIPT = /(?<![\p{L}\p{N}_./\\~$-])project\/(?=(?:skills\/[\w-]+\/)?scripts\/[\p{L}\p{N}_./-]*\.\w)/gu;

/** `present` is the harness that the folder holds now, which says where a portable harness's files belong. */
export function forProject(harness: Files, name: LayoutName, present: Files): LaidOut {
  const [layout, origin] = [agentLayout(name), originOf(harness)];
  if (!layout) return layOutPortable(harness, (path) => (name === "original" && IN_ORIGINAL.get(path)) || path);
  if (origin) return origin.layout === name ? layOut(harness, origin) : layOutFor(harness, origin, layout);
  const { places = {}, marked } = originOf(present) ?? {};
  for (const path of present.keys()) {
    const [, place, file] = HOOK_SCRIPT.exec(path) ?? [];
    if (place && !present.has(`scripts/${file}`)) places[`scripts/${file}`] = place;
  }
  const texts = [...textsOf(harness)]
    .filter(([path]) => !isScript(path) && !path.startsWith(PROJECT_FOLDER))
    .map(([path, text]): [string, string] => [path, text.replace(OWN_SCRIPT, "")]);
  return layOut(new Map([...harness, ...filesOf(texts)]), Origin.parse({ layout: name, places, marked }));
}
