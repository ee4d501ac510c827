import { testWholeRun } from "./whole-run.ts";

testWholeRun("claude-code");
