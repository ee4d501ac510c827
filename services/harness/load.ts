import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { type Components, readComponents } from "./components.ts";
import { readHarnessFolder } from "./read-folder.ts";

/** The harness in a solver's workspace, with its scripts made executable. */
export async function loadHarness(workspace: string): Promise<Components> {
  const folder = join(workspace, "harness");
  const { files, problems } = await readHarnessFolder(folder);
  if (problems.length > 0) throw new Error(`the solver's harness cannot be used: ${problems[0]}`);
  const components = readComponents(files);
  await Promise.all(components.scripts.map((script) => chmod(join(folder, script), 0o755)));
  return components;
}
