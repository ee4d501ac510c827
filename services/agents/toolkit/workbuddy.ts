// WorkBuddy's toolkit is for its verifier, which runs on the worker. No agent is given it.
import { existsSync, readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Environment } from "../../base/environment.ts";
import { INSTALLED_NAME, pythonIn, type Recipe, toolkitFolder } from "./toolkits.ts";

const REPOSITORY = "https://github.com/Tencent/workbuddy-bench";
/** The commit that the method's authors ran, and the release of Harbor that it pins. */
const COMMIT = "b516950be5b56eb3be406c2f76ee1c5111dcb57f";
const HARBOR = "harbor==0.18.0";

function isWhole(installed: string[]): boolean {
  return installed.includes(HARBOR) && installed.some((line) => line.startsWith("workbuddy") && line.endsWith(COMMIT));
}

/** `from` is a copy of its repository, by address or absolute path. */
export function workBuddyRecipe(from = REPOSITORY): Recipe {
  return {
    name: "wb",
    requirements: [HARBOR, `git+${isAbsolute(from) ? pathToFileURL(from) : from}@${COMMIT}`],
    programs: ["git"],
    leastMinorVersion: 12,
    isWhole,
  };
}

/** The Python that has WorkBuddy's verifier, if this machine has it at the pinned commit. */
export function workBuddyPython(environment: Environment): string | undefined {
  const folder = toolkitFolder("wb", environment);
  const [record, python] = [join(folder, INSTALLED_NAME), pythonIn(folder)];
  return [record, python].every(existsSync) && isWhole(readFileSync(record, "utf8").split("\n")) ? python : undefined;
}
