import { type Dirent, existsSync, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, posix, relative } from "node:path";
import ignore, { type Ignore } from "ignore";
import { ifUnreadable } from "../../base/failures.ts";
import { isWithin } from "../../base/paths.ts";
import { onFile, refusal } from "../../base/refusal.ts";
import { LITTER, SECRETS } from "../read-folder.ts";

/** Files and folders looked at in one project, less those that git ignores. */
export const MAX_PROJECT_ENTRIES = 1_000_000;
const INSTALLED = /(?:^|\/)(?:node_modules|\.venv|\.git|\.claude\/worktrees)(?:\/|$)/;
const NOT_FOR_AGENTS = "holds tasks, grading or results";

export interface Entry {
  /** From the project's top, with every link followed. */
  real: string;
  isFolder: boolean;
  size: number;
  executable: boolean;
}

export interface OffLimits {
  /** The real paths of grading material. A harness that holds any is refused. */
  grading?: Iterable<string>;
  /** The real paths of the launch's own folders, such as its tasks and results, which are passed over. */
  passedOver?: string[];
}

/** The one way to a project's files. It never gives one that is outside the project, secret or off limits. */
export class ProjectTree {
  /** What was asked for and is there, but was not given, with the reason. */
  readonly leftOut = new Map<string, string>();
  readonly #grading: Set<string>;
  readonly #offLimits: Set<string>;
  readonly #rules = new Map<string, Ignore | undefined>();
  #entriesLeft = MAX_PROJECT_ENTRIES;

  /** `root` is a real path. */
  constructor(
    readonly root: string,
    { grading = [], passedOver = [] }: OffLimits,
  ) {
    const inside = (paths: Iterable<string>) => [...paths].map((path) => relative(root, path));
    this.#grading = new Set(inside(grading));
    this.#offLimits = new Set([...this.#grading, ...inside(passedOver)]);
  }

  find(path: string): Entry | undefined {
    const found = this.#look(path);
    if (typeof found !== "string") return found;
    this.leftOut.set(path, found);
    return undefined;
  }

  isFile(path: string): boolean {
    return this.find(path)?.isFolder === false;
  }

  /** As `isFile`, but what is left out is not noted. */
  holds(path: string): boolean {
    const found = this.#look(path);
    return typeof found === "object" && !found.isFolder;
  }

  /** For a file that `find` gave. */
  read(path: string): Buffer {
    return onFile(join(this.root, path), () => readFileSync(join(this.root, path)));
  }

  /** The empty text where there is no such file. */
  text(path: string): string {
    return this.isFile(path) ? this.read(path).toString() : "";
  }

  names(folder: string): string[] {
    return this.find(folder)?.isFolder ? this.#list(folder).map(({ name }) => name) : [];
  }

  /** The file, or all files below the folder, through links. `visited` ends a link that leads back up. */
  filesAt(path: string, heedsGit = false, visited: string[] = []): string[] {
    if (heedsGit && this.isIgnored(path)) return [];
    if (this.#grading.has(path)) throw refusal(this.root, `holds ${path}, which agents must not see; move it out`);
    const entry = this.find(path);
    if (!entry) return [];
    if (!entry.isFolder) return [path];
    if (entry.real === "" || visited.includes(entry.real)) return [];
    return this.#list(path).flatMap(({ name }) => this.filesAt(`${path}/${name}`, heedsGit, [...visited, entry.real]));
  }

  /** Every file and link of the project, outside the folders that git ignores. No file is opened or looked at. */
  listing(folder = ".", found: string[] = []): string[] {
    for (const entry of this.#list(folder)) {
      const path = posix.join(folder, entry.name);
      if (this.#offLimits.has(path)) continue;
      if (!entry.isDirectory()) found.push(path);
      else if (!this.#matchesRules(`${path}/`)) this.listing(path, found);
    }
    return found;
  }

  isIgnored(path: string): boolean {
    const isFolder = lookingAt(() => lstatSync(join(this.root, path)))?.isDirectory();
    return this.#matchesRules(isFolder ? `${path}/` : path);
  }

  /** As in git, the nearest file that has a rule for the path decides. */
  #matchesRules(path: string): boolean {
    return foldersAbove(path).reduce((isIgnored, folder) => {
      const below = folder === "." ? path : path.slice(folder.length + 1);
      const { ignored = false, unignored = false } = this.#rulesIn(folder)?.test(below) ?? {};
      return ignored || (isIgnored && !unignored);
    }, false);
  }

  #rulesIn(folder: string): Ignore | undefined {
    if (!this.#rules.has(folder)) {
      const files = [...(folder === "." ? [".git/info/exclude"] : []), `${folder}/.gitignore`];
      const texts = files
        .map((file) => join(this.root, file))
        .filter((file) => existsSync(file) && lstatSync(file).isFile())
        .map((file) => lookingAt(() => readFileSync(file, "utf8")));
      const rules = () => ignore({ ignorecase: false, allowRelativePaths: true }).add(texts.join("\n"));
      this.#rules.set(folder, texts.length > 0 ? rules() : undefined);
    }
    return this.#rules.get(folder);
  }

  #list(folder: string): Dirent[] {
    const entries = lookingAt(() => readdirSync(join(this.root, folder), { withFileTypes: true }));
    if (!entries) this.leftOut.set(folder, "cannot be read");
    this.#entriesLeft -= entries?.length ?? 0;
    if (this.#entriesLeft < 0) {
      throw refusal(this.root, `holds over ${MAX_PROJECT_ENTRIES} files; name the largest folders in a .gitignore`);
    }
    return (entries ?? [])
      .filter(({ name }) => !LITTER.test(name) && !INSTALLED.test(`${folder}/${name}`))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** The entry, or why it is not given. Undefined where there is nothing to speak of. */
  #look(path: string): Entry | string | undefined {
    if (/^(?:\/|~|\.\.(?:\/|$))/.test(path)) return "outside the project";
    const onDisk = join(this.root, path);
    if (path.includes("\0") || INSTALLED.test(path) || !lookingAt(() => lstatSync(onDisk, { throwIfNoEntry: false })))
      return undefined;
    const target = lookingAt(() => realpathSync(onDisk));
    if (!target) return "a link that leads nowhere";
    const real = relative(this.root, target);
    if (isWithin(real, "..") || isWithin(real, ".git")) return "a link that leaves the project";
    if (SECRETS.test(path) || SECRETS.test(real)) return "may hold secrets";
    if ([real, ...foldersAbove(real)].some((place) => this.#offLimits.has(place))) return NOT_FOR_AGENTS;
    const stats = statSync(target);
    if (!stats.isFile() && !stats.isDirectory()) return "not a regular file";
    return { real, isFolder: stats.isDirectory(), size: stats.size, executable: (stats.mode & 0o100) !== 0 };
  }
}

/** From the top down. */
function foldersAbove(path: string): string[] {
  const parts = path.split("/").filter(Boolean);
  return parts.map((_, index) => parts.slice(0, index).join("/") || ".");
}

/** Undefined for what is missing, or closed to this user as it is to their agent. */
function lookingAt<Result>(call: () => Result): Result | undefined {
  try {
    return call();
  } catch (error) {
    return ifUnreadable(error);
  }
}
