import { type Client, connect } from "../client/client.ts";
import type { GlobalFlags } from "./invocation.ts";
import { warn } from "./logging.ts";
import { note } from "./terminal.ts";

export async function withClient<Result>(
  { json, logLevel, ...location }: GlobalFlags,
  use: (client: Client) => Promise<Result>,
  environment = process.env,
): Promise<Result> {
  const client = await connect({ ...location, environment, onNotice: note, onWarning: warn });
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}
