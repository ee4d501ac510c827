import { setFlagsFromString } from "node:v8";

/** With memory to spare V8 lets the heap reach four times what is in use, and a coordinator runs for days. */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=30");
}
