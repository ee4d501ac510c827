import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratch } from "../../support/scratch.ts";
import { prepareScript } from "../calls.ts";

/** A new folder with these files. Text that starts with `#!` is executable, and `-> target` is a link. */
export function plant(files, root = scratch("planted")) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content.startsWith("-> ")) symlinkSync(content.slice(3), path);
    else writeFileSync(path, content, { mode: content.startsWith("#!") ? 0o755 : 0o644 });
  }
  return root;
}

/** `place` has the settings and variables that choose a sandbox. */
export function within(place, { settings, environment, ...rest } = {}) {
  return {
    settings: { ...place.settings, ...settings },
    environment: { ...place.environment, ...environment },
    ...rest,
  };
}

export const scriptIn = (place) => (script, options) => prepareScript(script, within(place, options));
