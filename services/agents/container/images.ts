import { join } from "node:path";
import pLimit from "p-limit";
import { z } from "zod";
import type { Image } from "../../../events/container.ts";
import { type Digest, digestOf } from "../../../events/digest.ts";
import { logFailure, logger } from "../../base/logger.ts";
import { aborted, following } from "../../base/signals.ts";
import { writeTexts } from "../write-texts.ts";
import { type Errand, makeImage } from "./build.ts";
import { ask, type Engine, SandboxError } from "./engine.ts";

/** It has bash, git, curl, Python and Node, as a developer's machine has. */
export const DEFAULT_IMAGE = { name: "node:20-bookworm" };
const USUAL_SECONDS = 1_800;
const IMAGES_AT_ONCE = 2;
/** A task's rollouts come together, and each would otherwise repeat a build that fails. */
const FAILURE_HOLDS_MS = 60_000;
const TAG_CHARS = 32;

/** A build context, and the digest of its content. */
export interface Recipe {
  digest: Digest;
  dockerfile: string;
  seconds: number;
  write(folder: string): Promise<void>;
}

export type ImageSource = { name: string } | Recipe;

const Words = z.array(z.string()).nullish();
const Inspected = z.tuple([
  z.object({
    Id: z.string(),
    Config: z
      .object({ User: z.string().nullish(), WorkingDir: z.string().nullish(), Env: Words, Entrypoint: Words })
      .nullish(),
  }),
]);

export interface ReadyImage {
  id: string;
  user: string;
  workdir: string;
  variables: Record<string, string>;
  entrypoint: string[];
}

export function sourceOf(image: Image): ImageSource {
  if ("name" in image) return image;
  const { dockerfile, files } = image;
  return { digest: digestOf(image), dockerfile, seconds: USUAL_SECONDS, write: (folder) => writeTexts(folder, files) };
}

const nameOf = (source: ImageSource) =>
  "name" in source ? source.name : `harness2:${source.digest.slice(0, TAG_CHARS)}`;

async function inspect(engine: Engine, name: string): Promise<ReadyImage> {
  const [{ Id: id, Config }] = Inspected.parse(JSON.parse(await ask(engine, ["image", "inspect", "--", name])));
  const variables = (Config?.Env ?? []).map((line) => line.split(/=(.*)/s, 2));
  return {
    id,
    user: Config?.User || "0",
    workdir: Config?.WorkingDir || "/",
    variables: Object.fromEntries(variables),
    entrypoint: Config?.Entrypoint ?? [],
  };
}

function errandFor(source: ImageSource): Errand {
  const name = nameOf(source);
  if ("name" in source) {
    const what = `the image ${name} is not on this machine, and pulling it`;
    return { what, seconds: USUAL_SECONDS, prepare: async () => ["pull", "--", name] };
  }
  return {
    what: "building the image",
    seconds: source.seconds,
    async prepare(folder) {
      await source.write(folder);
      return ["build", "--force-rm", "--tag", name, "--file", join(folder, source.dockerfile), folder];
    },
  };
}

const inTurn = pLimit(IMAGES_AT_ONCE);

async function obtain(engine: Engine, source: ImageSource, signal: AbortSignal): Promise<ReadyImage> {
  const name = nameOf(source);
  const found = await inspect(engine, name).catch(logFailure("debug", "an image is not there yet", { name }));
  if (found) return found;
  logger.info("making an image", { name });
  await inTurn(() => makeImage(engine, errandFor(source), signal));
  return inspect(engine, name);
}

const known = new Map<string, { image: Promise<ReadyImage>; waiting: number; unwanted: AbortController }>();
const keyOf = ({ program, variables }: Engine, source: ImageSource) => digestOf([program, variables, nameOf(source)]);

/** Pulls or builds an image once, however many calls want it. That is given up when the last of them is stopped. */
export async function readyImage(engine: Engine, source: ImageSource, signal?: AbortSignal): Promise<ReadyImage> {
  const key = keyOf(engine, source);
  let entry = known.get(key);
  if (!entry || entry.unwanted.signal.aborted) {
    const unwanted = new AbortController();
    entry = { image: obtain(engine, source, unwanted.signal), waiting: 0, unwanted };
    known.set(key, entry);
    entry.image.catch((error) => {
      logFailure("debug", "an image could not be made")(error);
      setTimeout(() => unwanted.abort(), FAILURE_HOLDS_MS).unref();
    });
  }
  const over = following(signal);
  entry.waiting += 1;
  const image = await Promise.race([entry.image, aborted(over.signal)]).finally(() => {
    entry.waiting -= 1;
    over.abort();
  });
  if (image) return image;
  if (entry.waiting === 0) entry.unwanted.abort();
  throw new SandboxError("the call was stopped");
}

/** For when a container did not start: the user may have pruned its image. */
export function forgetImage(engine: Engine, source: ImageSource): void {
  known.delete(keyOf(engine, source));
}
