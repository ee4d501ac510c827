import { join } from "node:path";
import { execa } from "execa";
import { UserError } from "../../base/user-error.ts";
import type { Fetch, Origin } from "./origin.ts";

const STALL_SECONDS = 120;
/** The files must be the same bytes on every machine, and a download that stalls must end. */
const GIT_SETTINGS = ["core.autocrlf=false", "http.lowSpeedLimit=1", `http.lowSpeedTime=${STALL_SECONDS}`];

/** Pinned to the commit that the method's authors ran. */
export const LAB_ORIGIN: Origin = {
  from: "https://github.com/harveyai/harvey-labs",
  revision: "b58a28ae9fde5ee4b810e53b4fd0a1915325a35d",
  fetch: fetchCommit,
};

async function fetchCommit(request: Fetch): Promise<string> {
  await git(request, "init", "--quiet");
  await git(request, "fetch", "--quiet", "--depth=1", "--no-tags", "--", request.from, request.revision);
  await git(request, "checkout", "--quiet", "--detach", "FETCH_HEAD");
  return git(request, "rev-parse", "HEAD");
}

/** The history stays in the scratch folder: it would be a second copy of every rubric. */
async function git({ into, scratch, environment, signal }: Fetch, ...words: string[]): Promise<string> {
  signal.throwIfAborted();
  const places = [`--git-dir=${join(scratch, "git")}`, `--work-tree=${into}`];
  const child = execa("git", [...GIT_SETTINGS.flatMap((setting) => ["-c", setting]), ...places, ...words], {
    cwd: into,
    env: { ...environment, GIT_TERMINAL_PROMPT: "0" },
    extendEnv: false,
    stdin: "ignore",
    detached: true,
    reject: false,
  });
  // Kills the whole process group, since git's helpers would otherwise go on downloading.
  const endGroup = () => child.pid && child.exitCode === null && process.kill(-child.pid, "SIGKILL");
  signal.addEventListener("abort", endGroup);
  const { failed, code, stdout, stderr, shortMessage } = await child;
  signal.removeEventListener("abort", endGroup);
  if (!failed) return stdout;
  if (code === "ENOENT") throw new UserError("git is not on PATH");
  throw new UserError(`git says: ${stderr.split("\n")[0] || shortMessage}`);
}
