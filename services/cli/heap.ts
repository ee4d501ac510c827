import { getHeapStatistics, setFlagsFromString } from "node:v8";

const LOOK_EVERY_MS = 1000;
/** Below this a heap is no burden, and keeping it small would cost a busy command a quarter of its CPU time. */
export const LARGE_HEAP_BYTES = 160 * 1024 * 1024;
/** Under a low `--max-old-space-size` a smaller one is large too. */
const LARGE_SHARE = 0.25;

/** Left alone, V8 lets a heap grow and fragment to several times what is in use, and a coordinator runs for days. */
export function keepHeapSmall(fromBytes = 0): void {
  const looking = setInterval(() => {
    const { total_heap_size: size, heap_size_limit: limit } = getHeapStatistics();
    if (size < Math.min(fromBytes, limit * LARGE_SHARE)) return;
    setFlagsFromString("--optimize-for-size");
    clearInterval(looking);
  }, LOOK_EVERY_MS).unref();
}
