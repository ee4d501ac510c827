import { UserError } from "../../../services/base/user-error.ts";
import { startLlamaServer } from "./llama-server.ts";

type Llama = Awaited<ReturnType<typeof startLlamaServer>>;

/** `work` gives the exit code. `prepare` comes first, so that bad input is refused before a model is loaded. */
export async function runWithLlama(
  options,
  work: (llama: Llama) => Promise<number>,
  { prepare = async () => {} } = {},
) {
  let llama: Llama | undefined;
  try {
    await prepare();
    llama = await startLlamaServer(options);
    process.exitCode = await work(llama);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    console.error(error.message);
    process.exitCode = 2;
  } finally {
    await llama?.close();
  }
}
