import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { ifMissing } from "../../base/failures.ts";
import { dependencyUrl } from "../../base/package-path.ts";
import { addFiles } from "./project.ts";

const PACKAGE = "@opencode-ai/plugin";

/** These two files keep OpenCode from installing its plugin package in a folder of settings at every start. */
export const AS_IF_INSTALLED = {
  "node_modules/.keep": "",
  "package-lock.json": JSON.stringify({ packages: { "": { dependencies: { [PACKAGE]: "*" } } } }),
};

// It is loaded last, and so has the last word on the settings, also after the project's plugins.
const PLUGIN = String.raw`
import { readFileSync } from "node:fs";

function withoutData(text) {
  for (const [heading, path] of text.matchAll(/^Instructions from: (.+)\n/gm)) {
    if (!dataFolders.some((folder) => path.startsWith(folder + "/"))) continue;
    try {
      text = text.replace(heading + readFileSync(path, "utf8"), "").replace(/(?<!\n)\n*<system-reminder>\s*<\/system-reminder>/, "");
    } catch {
      // It names no file, so it is a line of some text and no heading.
    }
  }
  return text;
}

export const Harness2 = async () => ({
  config: async (config) => {
    for (const [id, { models }] of Object.entries(pinned.provider)) {
      for (const [name, model] of Object.entries(models)) {
        const { options, variants } = config.provider?.[id]?.models?.[name] ?? {};
        models[name] = { options, variants, ...model, limit };
      }
    }
    Object.assign(config, pinned);
    for (const entry of [...Object.values(config.agent ?? {}), ...Object.values(config.command ?? {})]) delete entry.model;
  },
  "experimental.chat.system.transform": async (_, { system }) => {
    system.splice(0, system.length, ...system.map(withoutData));
  },
  "tool.execute.after": async ({ tool }, result) => {
    if (tool === "read" && result.metadata?.loaded?.length > 0) result.output = withoutData(result.output);
  },
});
`;

/** The plugin that puts the `pinned` settings in place of the project's, and drops instructions found in `dataFolders`. */
export function projectPluginSource(given: { pinned: object; limit: object; dataFolders: string[] }): string {
  return `const { pinned, limit, dataFolders } = ${JSON.stringify(given)};${PLUGIN}`;
}

/**
 * A project's tools import OpenCode's plugin package, which it cannot download here. All that they run of it is `tool`,
 * which returns its argument and carries zod. The sandbox shows our zod, for `read-doc`.
 */
export async function standInForPackage(workspace: string): Promise<void> {
  const folder = join(workspace, ".opencode");
  const [own, installed] = await Promise.all(
    [folder, join(folder, "node_modules")].map((path) => lstat(path).catch(ifMissing)),
  );
  if (!own?.isDirectory() || installed) return;
  const zod = JSON.stringify(dependencyUrl("zod"));
  const exports = { ".": "./tool.js", "./tool": "./tool.js" };
  await addFiles(folder, {
    ...AS_IF_INSTALLED,
    "node_modules/.gitignore": "*\n",
    [`node_modules/${PACKAGE}/package.json`]: JSON.stringify({ name: PACKAGE, type: "module", exports }),
    [`node_modules/${PACKAGE}/tool.js`]: `import { z } from "zod";\nexport const tool = Object.assign((definition) => definition, { schema: z });\n`,
    "node_modules/zod/package.json": JSON.stringify({ name: "zod", type: "module" }),
    "node_modules/zod/index.js": `export * from ${zod};\nexport { default } from ${zod};\n`,
  });
}
