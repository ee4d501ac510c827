// What a worker asks of the supervisor in a container. They speak HTTP/2 over the engine's stdin and stdout, which is the
// one way in that every engine has, also from outside a virtual machine.

export interface User {
  uid: number;
  gid: number;
  home: string;
}

export interface Command {
  command: string[];
  variables: Record<string, string | undefined>;
  cwd: string;
  user: User;
}

export type Exit = { kind: "exited"; code: number } | { kind: "killed"; signal: string };

export interface Entry {
  /** From the folder that was walked. Empty when that is a file. */
  path: string;
  kind: "file" | "folder" | "other";
  size: number;
  executable: boolean;
  /** Changes when the file does. */
  stamp: string;
}

/** Each is a POST to its name, with JSON both ways. A number names a stream, which a POST to that number joins. */
export interface Operations {
  /** `NAME`, `UID` or either with `:GROUP`. Without one, whoever owns the call's folders. */
  findUser(request: { name?: string }): User;
  /** Runs the image's entry point, and waits until it has reached its command and its services are idle. */
  startServices(request: Command): null;
  /** What runs now is the image's own, and is never ended. */
  keepRunning(request: object): null;
  start(request: Command): { process: number; stdio: number; stderr: number };
  wait(request: { process: number }): Exit;
  /** Answers when all that the process started has ended. */
  end(request: { process: number }): null;
  /** The stream has a line for each connection, which names that connection's stream. */
  listen(request: { host: string; port: number }): number;
  closeListeners(request: object): null;
  realpath(request: { path: string; user: User }): string;
  /** Enters no folder that is named in `skipped`, lies on another file system, or is deeper than `depth`. */
  walk(request: { path: string; depth: number; skipped: string[]; user?: User }): Entry[];
  read(request: { path: string; user?: User }): { size: number; stream: number };
  write(request: { path: string; text: string; user: User }): null;
  /** Anyone may change one that is shared. */
  makeFolder(request: { path: string; isShared: boolean }): null;
  /** Leaves what is there. */
  makeLinks(request: { links: { path: string; target: string }[] }): null;
  /** Makes `to` a new folder that holds only what `from` does, and that anyone may change. */
  replace(request: { from?: string; to: string }): null;
  /** Adds what `from` holds to the folder `to`, over any files of the same names. */
  add(request: { from: string; to: string }): null;
  /** Copies the files that `to` lacks, and names those that it has. */
  place(request: { from: string; to: string; user: User }): string[];
  /** Removes all that was placed. */
  unplace(request: object): null;
}

export type Operation = keyof Operations;
export type RequestOf<Name extends Operation> = Parameters<Operations[Name]>[0];
export type AnswerOf<Name extends Operation> = ReturnType<Operations[Name]>;

export const REFUSED = 400;
export const MAX_WALKED_ENTRIES = 500_000;
/** How long a process may take to save its work after SIGTERM. */
export const GRACE_MS = 2_000;
/** Begins a line of stderr that is no reason for the container's end. */
export const PASSED_OVER = "passed over: ";
