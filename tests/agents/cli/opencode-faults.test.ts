import { testFaults } from "./faults.ts";

testFaults("opencode");
