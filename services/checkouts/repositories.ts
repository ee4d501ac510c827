import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Confinement } from "../../events/agent.ts";
import { type Checkout, type Setup, StoredRepository } from "../../events/checkout.ts";
import { type Digest, digestOf } from "../../events/digest.ts";
import { FolderLender } from "../agents/attempt-folders.ts";
import { type BlobReader, getValue } from "../base/blobs/blobs.ts";
import type { Environment } from "../base/environment.ts";
import { shortId } from "../base/git.ts";
import { following } from "../base/signals.ts";
import { oneLine } from "../base/wording.ts";
import { treeOf } from "./index-file.ts";
import { type Held, KeptFolders } from "./kept-folders.ts";
import { keepLeftovers, type Leftovers } from "./leftovers.ts";
import { Mirror } from "./mirror.ts";
import { runSetup } from "./setup.ts";
import { SourcePool } from "./source-pool.ts";
import { addHistory, addIndex, checkOut, workingCopy } from "./working-copy.ts";

const MIRRORS = { idle: 2, failureHoldsMs: 0 };
export const MAX_IDLE_SETUPS = 16;
const SETUPS = { idle: MAX_IDLE_SETUPS, failureHoldsMs: 60_000 };

export interface OpenRepository {
  mirror: Mirror;
  sources: SourcePool;
}

/** What one process keeps of repositories from call to call. It is a cache, and goes when the process does. */
export class Repositories {
  readonly #lender = new FolderLender();
  readonly #mirrors = new KeptFolders<OpenRepository>(this.#lender, MIRRORS);
  readonly #setups = new KeptFolders<Leftovers>(this.#lender, SETUPS);
  readonly #closed = following();

  constructor(
    private readonly environment: Environment,
    private readonly notice: (line: string) => void,
  ) {}

  open(blobs: BlobReader, repository: Digest): Held<OpenRepository> {
    return this.#mirrors.hold(repository, async (folder) => {
      const stored = await getValue(blobs, StoredRepository, repository);
      mkdirSync(join(folder, "mirror"));
      const mirror = await Mirror.build(blobs, stored, join(folder, "mirror"), this.environment);
      return { mirror, sources: new SourcePool(mirror, folder) };
    });
  }

  leftovers(mirror: Mirror, commit: Checkout["commit"], setup: Setup, confinement: Confinement): Held<Leftovers> {
    const at = mirror.stored.setupCommits[commit] ?? commit;
    return this.#setups.hold(digestOf([at, setup, confinement, mirror.stored.withheld?.path ?? null]), (folder) =>
      this.#lender.lend(async (folders) => {
        this.notice(`Running setup at ${shortId(at)}: ${oneLine(setup.command)}`);
        const copy = await workingCopy(mirror, folders, at);
        const withheld = copy.snapshot.files.map(({ path }) => path).filter((path) => mirror.isWithheld(path));
        await checkOut(copy, await treeOf(copy.git, copy.snapshot), withheld);
        await addHistory(mirror, copy);
        await addIndex(mirror, copy, { replaced: withheld, added: [] });
        await runSetup(setup, { confinement, folders, environment: this.environment, signal: this.#closed.signal });
        return keepLeftovers(copy, folders.root, folder);
      }),
    );
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.all([this.#mirrors.settled(), this.#setups.settled()]);
    await this.#lender.close();
  }
}
