import type { Readable } from "node:stream";
import type { Environment } from "../../base/environment.ts";
import { logFailure } from "../../base/logger.ts";
import { messageOf } from "../../base/user-error.ts";
import type { AgentCall } from "../agent.ts";
import { timerMs } from "../ending.ts";
import { openSandbox } from "../sandbox/open.ts";
import type { Exit, ProcessTree, Sandbox } from "../sandbox/sandbox.ts";
import { installAuthorities, processEnvironment } from "./environment.ts";
import { installReader } from "./reader-command.ts";

export const MAX_PRINTED_BYTES = 256 * 2 ** 20;
/** How long a silent pipe is kept open after the tree has ended, in case something out of reach still holds it. */
const DRAIN_MS = 3_000;
const KILLED_IN_A_SHELL = 137;

/** The process waits while a returned promise is pending. */
type Sink = (text: string) => void | Promise<void>;

export interface ProcessRequest {
  command: string[];
  /** A stream keeps stdin open for as long as it is. */
  input?: string | Readable;
  /** Beyond those that every process of the call gets. */
  variables?: Environment;
  /** Ports on the worker's loopback that the process may reach, under the same numbers: a gateway's. */
  ports?: number[];
  /** For a call that has no sandbox open: the worker's programs that a container must be lent. */
  lent?: string[];
  /** Undefined leaves the deadline to the call's signal. */
  timeoutSeconds: number | undefined;
  onStdout: Sink;
  onStderr: Sink;
}

export type ProcessEnd =
  Exit | { kind: "unstarted"; reason: string } | { kind: "timed-out" | "aborted" | "flooded" | "overfilled" };

/**
 * The only place where an agent starts a process. It runs in the call's workspace, in its sandbox, and when
 * this returns nothing that it started is left.
 */
export async function runProcess(call: AgentCall, request: ProcessRequest): Promise<ProcessEnd> {
  if (call.signal.aborted) return { kind: "aborted" };
  if (call.sandbox) return runIn(call.sandbox, call, request);
  const own = await openSandbox(call, request.lent).catch(unstarted);
  return "kind" in own ? own : runIn(own, call, request).finally(own.close);
}

const unstarted = (error: unknown) => ({ kind: "unstarted", reason: messageOf(error) }) as const;

async function startIn(sandbox: Sandbox, call: AgentCall, { command, variables, ports = [] }: ProcessRequest) {
  // A task's own container is as the task made it.
  if (!sandbox.disk) installReader(call.folders, sandbox.node);
  return sandbox.start(call, {
    command,
    ports,
    variables: { ...installAuthorities(call), ...processEnvironment(call), ...variables },
  });
}

async function runIn(sandbox: Sandbox, call: AgentCall, request: ProcessRequest): Promise<ProcessEnd> {
  const tree = await startIn(sandbox, call, request).catch(unstarted);
  if ("kind" in tree) return tree;
  const end = await supervise(tree, request, call.signal).finally(tree.end);
  const cap = (sandbox.caps ?? call.settings.caps)?.memoryMb;
  if (cap && wasKilled(end)) await request.onStderr(`\n[It may have passed the memory cap of ${cap} MB.]\n`);
  return end;
}

function wasKilled(end: ProcessEnd): boolean {
  return end.kind === "killed" ? end.signal === "SIGKILL" : end.kind === "exited" && end.code === KILLED_IN_A_SHELL;
}

/** Feeds a process, copies what it prints, and ends it and all that it started. */
export async function supervise(
  tree: ProcessTree,
  request: Omit<ProcessRequest, "command">,
  signal: AbortSignal,
): Promise<ProcessEnd> {
  tree.stdin.on("error", logFailure("debug", "a program did not read all of its input"));
  if (typeof request.input === "object") request.input.pipe(tree.stdin);
  else tree.stdin.end(request.input);
  const outputs = [new Output(tree.stdout, request.onStdout), new Output(tree.stderr, request.onStderr)];
  let release = () => {};
  const end = await new Promise<ProcessEnd>((resolve) => {
    const abort = () => resolve({ kind: "aborted" });
    const { timeoutSeconds } = request;
    const deadline =
      timeoutSeconds === undefined ? undefined : setTimeout(resolve, timerMs(timeoutSeconds), { kind: "timed-out" });
    signal.addEventListener("abort", abort);
    if (signal.aborted) abort();
    release = () => {
      clearTimeout(deadline);
      signal.removeEventListener("abort", abort);
    };
    tree.exited.then(resolve);
    tree.overfilled?.then((is) => is && resolve({ kind: "overfilled" }));
    for (const { copied } of outputs) {
      copied.then(
        (whole) => whole || resolve({ kind: "flooded" }),
        (error) => {
          // This only ends the process. `drain` below throws the same error to the caller.
          logFailure("debug", "cannot keep a program's output")(error);
          abort();
        },
      );
    }
  });
  release();
  await tree.end();
  // In a container stdin and stdout are one stream.
  const whole = await Promise.all(outputs.map((output) => output.drain())).finally(() => tree.stdin.destroy());
  return whole.includes(false) ? { kind: "flooded" } : end;
}

/** Copies a pipe to a sink, at the sink's pace. */
class Output {
  /** False when the pipe carried more than the limit. */
  readonly copied: Promise<boolean>;
  #busy = false;
  #abandoned = false;

  constructor(
    private readonly pipe: Readable,
    sink: Sink,
  ) {
    this.copied = this.#copy(sink);
  }

  drain(): Promise<boolean> {
    // Pending reads come before the immediate, so a stalled event loop is not taken for a silent pipe.
    const timer = setInterval(() => this.#busy || setImmediate(() => this.#abandonIfIdle()), DRAIN_MS);
    return this.copied.finally(() => clearInterval(timer));
  }

  #abandonIfIdle(): void {
    if (this.#busy) return;
    this.#abandoned = true;
    this.pipe.destroy();
  }

  async #copy(sink: Sink): Promise<boolean> {
    let bytes = 0;
    try {
      for await (const text of this.pipe.setEncoding("utf8")) {
        bytes += Buffer.byteLength(text);
        if (bytes > MAX_PRINTED_BYTES) return false;
        this.#busy = true;
        await sink(text);
        this.#busy = false;
      }
    } catch (error) {
      if (!this.#abandoned) throw error;
    }
    return true;
  }
}
