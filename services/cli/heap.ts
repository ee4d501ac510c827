import { setFlagsFromString } from "node:v8";

/** Left alone, V8 lets a heap grow and fragment to several times what is in use, and a coordinator runs for days. */
export function keepHeapSmall(): void {
  setFlagsFromString("--optimize-for-size");
}
