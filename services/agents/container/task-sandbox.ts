import type { Caps, Conduct, TaskContainer } from "../../../events/container.ts";
import type { Environment } from "../../base/environment.ts";
import { ifMissing } from "../../base/failures.ts";
import { rest } from "../../base/signals.ts";
import { messageOf } from "../../base/user-error.ts";
import { oneLine } from "../../base/wording.ts";
import { installAuthorities } from "../process/environment.ts";
import { Excerpt } from "../process/excerpt.ts";
import { howItEnded } from "../process/process-ending.ts";
import { type ProcessEnd, supervise } from "../process/run-process.ts";
import { networkOf } from "../sandbox/network.ts";
import type { CallSite, ProcessStart, ProcessTree, Sandbox } from "../sandbox/sandbox.ts";
import type { Container } from "./container.ts";
import { diskOf } from "./container-disk.ts";
import { openContainer } from "./container-sandbox.ts";
import { SandboxError } from "./engine.ts";
import type { ImageSource } from "./images.ts";
import type { User } from "./inside/protocol.ts";

const TEMPLATE = /^\$\{([^}:]+)(?::-(.*))?\}$/s;
const HOSTS_FILE = "/etc/hosts";
const MAX_HOSTS_BYTES = 64 * 1024;
const PRINTED = { headChars: 2 ** 19, tailChars: 2 ** 19 };
const ROOT = "0";
const PREPARING_SECONDS = 600;
/** Tasks' scripts are written for bash, and a small image may have only sh. */
const BEST_SHELL = ["/bin/sh", "-c", 'exec "$(command -v bash || echo sh)" -c "$1"', "sh"];

/** One of the task's own commands. */
export interface Step extends Partial<Conduct> {
  script: string;
  timeoutSeconds: number | undefined;
  cwd?: string | undefined;
  /** If it ends by itself, what it started goes on until the container is removed, and its ways out stay open. */
  staysUp?: boolean;
}

export interface StepResult {
  end: ProcessEnd;
  stdout: string;
  stderr: string;
}

const lost = (error: unknown) => ({ kind: "lost", reason: messageOf(error) }) as const;

const capsOf = ({ settings }: CallSite, task: TaskContainer): Caps => ({ ...task.caps, ...settings.caps });

/** Fills in only what the user has granted. */
export function variablesOf({ variables = {}, env = [] }: Partial<Conduct>, environment: Environment): Environment {
  const granted = Object.fromEntries(env.map((name) => [name, environment[name]]));
  const filled = Object.entries(variables).map(([name, value]) => {
    const [, wanted, fallback = ""] = TEMPLATE.exec(value) ?? [];
    return [name, wanted === undefined ? value : (granted[wanted] ?? fallback)];
  });
  return { ...granted, ...Object.fromEntries(filled) };
}

export class TaskSandbox implements Sandbox {
  readonly workdir: string;
  readonly node: string;
  readonly caps: Caps;
  readonly disk: NonNullable<Sandbox["disk"]>;
  readonly close: () => Promise<void>;
  /** Files of the harness whose place a file of the task has. */
  readonly displaced: string[] = [];
  #placing: Promise<void> | undefined;

  private constructor(
    private readonly site: CallSite,
    private readonly task: TaskContainer,
    readonly container: Container,
    private readonly user: User,
  ) {
    this.workdir = task.workdir ?? container.image.workdir;
    this.caps = capsOf(site, task);
    this.node = container.outfit.node;
    this.disk = diskOf(container, user, site.folders.files, () => this.#place());
    this.close = container.remove;
  }

  /** Resolves when the task's services are up. */
  static async open(
    site: CallSite,
    task: TaskContainer,
    source: ImageSource,
    programs: string[],
    writeFiles?: (folder: string) => Promise<void>,
  ): Promise<TaskSandbox> {
    const { container, user } = await openContainer(site, {
      source,
      caps: capsOf(site, task),
      programs,
      task: { user: task.prepare ? ROOT : task.user },
    });
    let sandbox = new TaskSandbox(site, task, container, user);
    try {
      if (writeFiles) await container.addFiles(sandbox.workdir, writeFiles);
      if (task.prepare) sandbox = await sandbox.#prepared(task.prepare);
      await sandbox.#startServices();
      return sandbox;
    } catch (error) {
      await sandbox.close();
      throw new SandboxError(`the task's container did not come up: ${messageOf(error)}`);
    }
  }

  async start({ settings, environment }: CallSite, { command, variables, ports }: ProcessStart): Promise<ProcessTree> {
    await this.#place();
    const network = await this.#openNetwork([...(settings.allowHosts ?? []), ...this.task.hosts], ports);
    // A task's tools are set up in its own home and on its own PATH.
    const { HOME, TMPDIR, PATH, ...ofCall } = variables;
    const given = { ...variablesOf(this.task, environment), ...ofCall, ...network };
    const { user, workdir: cwd } = this;
    return this.container.start({ command, variables: this.container.variablesWith(user, given), cwd, user });
  }

  /** Once the agent has ended, this closes its ways out and takes its harness away again. */
  async dismissAgent(): Promise<void> {
    await Promise.all([this.container.closeDoors(), this.#placing && this.container.link.ask("unplace", {})]);
  }

  /** Runs one of the task's own commands. When it returns, nothing that it started is left. */
  async run({ script, timeoutSeconds, cwd = this.workdir, staysUp, ...conduct }: Step): Promise<StepResult> {
    const { container, site, task } = this;
    const user = await container.link.ask("findUser", { name: conduct.user ?? container.image.user });
    const { hosts = [] } = conduct;
    const variables = container.variablesWith(user, {
      ...(hosts.length > 0 && installAuthorities(site)),
      ...variablesOf(task, site.environment),
      ...variablesOf(conduct, site.environment),
      ...(await this.#openNetwork(hosts, [])),
    });
    const tree = await container.start({ command: [...BEST_SHELL, script], variables, cwd, user });
    const [stdout, stderr] = [new Excerpt(PRINTED), new Excerpt(PRINTED)];
    const sinks = { onStdout: (text: string) => stdout.add(text), onStderr: (text: string) => stderr.add(text) };
    if (staysUp) tree.exited = tree.exited.then((exit) => container.link.ask("keepRunning", {}).then(() => exit, lost));
    const end = await supervise(tree, { timeoutSeconds, ...sinks }, site.signal);
    if (!staysUp) await container.closeDoors();
    return { end, stdout: stdout.text, stderr: stderr.text };
  }

  /** Gives the variables that lead to the proxy. A name that the task has pointed somewhere itself must not go there. */
  async #openNetwork(hosts: string[], ports: number[]): Promise<Environment> {
    const table = hosts.length > 0 && (await this.container.textOf(HOSTS_FILE, MAX_HOSTS_BYTES).catch(ifMissing));
    const ownNames = (table || "").split("\n").flatMap((line) => line.replace(/#.*/, "").trim().split(/\s+/).slice(1));
    const { doors, variables } = networkOf(hosts, ports, this.site.environment, ownNames);
    await this.container.openDoors(doors);
    return variables;
  }

  /** It waits for the agent's first step, since an agent writes its settings into the call's folders before that. */
  #place(): Promise<void> {
    const { user, workdir, site, container } = this;
    const place = (from: string, to: string) => container.link.ask("place", { from, to, user });
    this.#placing ??= Promise.all([place(site.folders.workspace, workdir), place(site.folders.home, user.home)]).then(
      (inTheWay) => void this.displaced.push(...inTheWay.flat()),
    );
    return this.#placing;
  }

  /** The same container, as the user that the script may have made. */
  async #prepared(script: string): Promise<TaskSandbox> {
    const { site, task, container } = this;
    const { end, stderr } = await this.run({ script, user: ROOT, cwd: "/", timeoutSeconds: PREPARING_SECONDS });
    if (end.kind !== "exited" || end.code !== 0)
      throw new Error(`its preparation ${howItEnded(end, PREPARING_SECONDS)}: ${oneLine(stderr)}`);
    const user = await container.link.ask("findUser", { name: task.user ?? container.image.user });
    return new TaskSandbox(site, task, container, user);
  }

  async #startServices(): Promise<void> {
    const { container, task, site } = this;
    const { entrypoint: command, workdir: cwd, user: name } = container.image;
    if (task.workdir) await container.link.ask("makeFolder", { path: task.workdir, isShared: false });
    if (command.length > 0) {
      const user = await container.link.ask("findUser", { name });
      const variables = container.variablesWith(user, variablesOf(task, site.environment));
      await container.link.ask("startServices", { command, variables, cwd, user });
    }
    if (task.healthcheck) await this.#awaitHealth(task.healthcheck);
  }

  async #awaitHealth(check: NonNullable<TaskContainer["healthcheck"]>): Promise<void> {
    const { command: script, timeoutSeconds, startSeconds, startIntervalSeconds, intervalSeconds, retries } = check;
    const countsFromMs = performance.now() + startSeconds * 1000;
    for (let failures = 0; ; ) {
      const isStarting = performance.now() < countsFromMs;
      const { end, stderr } = await this.run({ script, timeoutSeconds, user: this.task.user });
      if (end.kind === "exited" && end.code === 0) return void (await this.container.link.ask("keepRunning", {}));
      const isLast = !isStarting && ++failures >= retries;
      if (isLast || !(await rest((isStarting ? startIntervalSeconds : intervalSeconds) * 1000, this.site.signal)))
        throw new Error(
          `its health check ${howItEnded(end, timeoutSeconds)}${stderr.trim() && `: ${oneLine(stderr)}`}`,
        );
    }
  }
}
