import { spawnSync } from "node:child_process";
import { suite, type Test } from "uvu";
import { findProgram, unlessMissing } from "./programs.ts";

const LOOK_TIMEOUT_MS = 20_000;
// Looks for the package without importing it, which takes seconds.
const HAS_HARBOR = "import importlib.util, sys; sys.exit(importlib.util.find_spec('harbor') is None)";

/** A Python that can import Harbor: the one that HARBOR_PYTHON names, or else `python3` on PATH. */
export function harborPython(): string | undefined {
  const python = findProgram(process.env.HARBOR_PYTHON || "python3");
  return python && spawnSync(python, ["-c", HAS_HARBOR], { timeout: LOOK_TIMEOUT_MS }).status === 0
    ? python
    : undefined;
}

/** As `needs`, for tests that hold harness2 to Harbor's own models. */
export function needsHarbor(): Test {
  return unlessMissing(
    suite("with Harbor"),
    harborPython() ? "" : "a python3 with Harbor (HARBOR_PYTHON may name one)",
  );
}
