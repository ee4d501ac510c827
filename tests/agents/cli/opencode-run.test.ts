import { testWholeRun } from "./whole-run.ts";

testWholeRun("opencode");
