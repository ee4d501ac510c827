// What bridge.py may ask. Its files come over the line, so the worker never opens a path that a plugin names.
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { dirname, join, posix } from "node:path";
import { z } from "zod";
import { RelativePath } from "../../../../../events/relative-path.ts";
import { SandboxError } from "../../../../agents/container/engine.ts";
import { howItEnded } from "../../../../agents/process/process-ending.ts";
import { ifMissing } from "../../../../base/failures.ts";
import { takeFiles } from "../../container-output.ts";
import { MAX_OUTPUT_DEPTH } from "../../deliverables.ts";
import type { Inspection } from "../verifier.ts";

/** A shell's code for a command that a signal ended is this, plus the signal's number. */
const SIGNALLED = 128;
const COPY = "copy";

const Texts = z.record(z.string(), z.string());
const Files = z.array(z.object({ path: RelativePath, bytes: z.string(), executable: z.boolean() }));
const request = <const Op extends string, Shape extends z.ZodRawShape>(op: Op, shape: Shape) =>
  z.object({ id: z.int(), op: z.literal(op), ...shape });

const Exec = request("exec", {
  command: z.string(),
  cwd: z.string().nullish(),
  variables: Texts,
  timeoutSeconds: z.number().nullish(),
  user: z.string().nullish(),
});
const Download = request("download", { path: z.string(), known: Texts });

export const Request = z.discriminatedUnion("op", [
  Exec,
  Download,
  request("upload", { folder: z.string(), files: Files }),
  request("keep", { files: Files }),
  request("finish", { rewards: z.record(z.string(), z.number()) }),
]);
export type Request = z.infer<typeof Request>;

export function writePacked(files: z.infer<typeof Files>, folder: string): void {
  for (const { path, bytes, executable } of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes, { encoding: "base64", mode: executable ? 0o755 : 0o644 });
  }
}

/** As in Harbor, both outputs are one, and what a command starts in the background is there for the next. */
export async function exec({ sandbox, verifier }: Inspection, asked: z.infer<typeof Exec>) {
  const timeoutSeconds = asked.timeoutSeconds ?? verifier.timeoutSeconds;
  const { end, stdout } = await sandbox.run({
    script: `exec 2>&1\n${asked.command}`,
    cwd: asked.cwd ?? undefined,
    user: asked.user ?? undefined,
    variables: asked.variables,
    hosts: verifier.hosts,
    timeoutSeconds,
    staysUp: true,
  });
  if (end.kind === "exited") return { code: end.code, printed: stdout };
  if (end.kind === "killed") {
    const [, number = 0] = Object.entries(constants.signals).find(([name]) => name === end.signal) ?? [];
    return { code: SIGNALLED + number, printed: stdout };
  }
  const Trouble = end.kind === "lost" || end.kind === "aborted" ? SandboxError : Error;
  throw new Trouble(`a command ${howItEnded(end, timeoutSeconds)}`);
}

/** Copies the files whose stamps are not known to a new place in `shown`, a folder that the bridge can only read. */
export async function download({ sandbox }: Inspection, { path, known }: z.infer<typeof Download>, shown: string) {
  const source = posix.resolve("/", path);
  const walk = sandbox.container.link.ask("walk", { path: source, depth: MAX_OUTPUT_DEPTH, skipped: [] });
  const entries = (await walk.catch(ifMissing)) ?? [];
  if (entries.length === 0) return { copy: null, stamps: {} };
  const files = entries.filter(({ kind }) => kind === "file");
  const wanted = files
    .filter((file) => known[file.path] !== file.stamp)
    .map((file) => ({ ...file, source: posix.join(source, file.path), path: posix.join(COPY, file.path) }));
  const place = mkdtempSync(join(shown, "download-"));
  if (entries[0]?.kind === "folder") mkdirSync(join(place, COPY));
  const leftOut = await takeFiles(sandbox, wanted, place);
  return { copy: join(place, COPY), stamps: Object.fromEntries(files.map((file) => [file.path, file.stamp])), leftOut };
}
