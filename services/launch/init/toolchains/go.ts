import { z } from "zod";
import { jsonIn } from "../../../base/failures.ts";
import { answerOf, type Toolchain, textOrNothing } from "./toolchain.ts";

const VARIABLES = ["GOPROXY", "GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOSUMDB", "GOENV"];
/** It also compiles the tests and runs none, or else every check would compile the standard library. */
const SETUP = "go mod download && (go test -run=^$ ./... || true)";
const GoSettings = z.object({ GOPROXY: z.string(), GOROOT: z.string(), GOENV: z.string() }).partial().catch({});

export const go: Toolchain = {
  manifests: ["go.mod"],
  sourceFile: /\.go$/,
  async propose({ environment }, sources) {
    // Outside the module, since Go would first download the version of itself that go.mod asks for.
    const printed = await answerOf(["go", "env", "-json"], "/", environment);
    const { GOPROXY = "", GOROOT, GOENV = "" } = GoSettings.parse(jsonIn(printed));
    sources.allow(GOPROXY);
    sources.pass(...VARIABLES);
    const written = await textOrNothing(GOENV);
    if (VARIABLES.some((name) => written.includes(`${name}=`))) sources.show(GOENV);
    return { setup: SETUP, check: "go test ./...", programs: ["go"], paths: GOROOT ? [GOROOT] : [] };
  },
};
