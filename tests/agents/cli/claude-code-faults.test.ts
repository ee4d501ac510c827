import { testFaults } from "./faults.ts";

testFaults("claude-code");
