import { openStore } from "../../services/store/connection.ts";
import { streams, subjects } from "../../services/store/names.ts";

export async function withStore(project, use) {
  const address = { home: project.path(".harness2"), serverBinary: process.env.HARNESS2_NATS_SERVER };
  const store = await openStore(address, () => {});
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

/** Removes a blob from a project's store or, given a replacement, puts that under its name. */
export function damageBlob(project, run, digest, replacement = undefined) {
  return withStore(project, async ({ manager, jetStream }) => {
    const subject = subjects.blob(run, digest);
    const { purged } = await manager.streams.purge(streams.blobs(run), { filter: subject });
    if (purged !== 1) throw new Error(`there is no blob ${digest}`);
    if (replacement) await jetStream.publish(subject, Buffer.from(replacement));
  });
}
