import { readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { isWithin, outermost } from "../../base/paths.ts";
import { trace } from "./paths.ts";
import { mountSource, userHome } from "./private-paths.ts";
import type { CallSite } from "./sandbox.ts";

const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/var/cache/fontconfig"];
/** All of /etc would show a worker that runs as root the machine's passwords and keys. */
const SYSTEM_SETTINGS =
  /^(alternatives|ld\.so\..*|passwd|group|nsswitch\.conf|hosts|services|protocols|localtime|timezone|os-release|mime\.types|fonts|terminfo|ca-certificates|crypto-policies|python.*|perl|java.*|R|texmf|libreoffice|ImageMagick.*|matplotlibrc)$/;
const TRUST = ["ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust"];

export function systemPaths(): string[] {
  const settings = readdirSync("/etc").filter((name) => SYSTEM_SETTINGS.test(name));
  return [...SYSTEM_FOLDERS, ...[...settings, ...TRUST].map((name) => join("/etc", name))];
}

/**
 * The arguments with which bubblewrap shows some paths read-only, with the links that lead to them. The innermost rule
 * decides: a project under /usr is covered, and a program inside that project is shown again.
 */
export function readOnlyView(shown: string[], secluded: string[]): string[] {
  const traces = shown.flatMap((path) => trace(path) ?? []);
  const rules = new Map(traces.map(({ real }) => [real, true]));
  for (const path of secluded) rules.set(path, false);
  const applied: [path: string, visible: boolean][] = [];
  const isVisible = (path: string) => applied.findLast(([folder]) => isWithin(path, folder))?.[1] ?? false;
  const args: string[] = [];
  for (const [path, visible] of [...rules].sort(([a], [b]) => a.length - b.length)) {
    if (visible === isVisible(path)) continue;
    args.push(...(visible ? ["--ro-bind", path, path] : cover(path)));
    applied.push([path, visible]);
  }
  const links = new Map(traces.flatMap(({ links }) => links.map(({ path, target }) => [path, target] as const)));
  for (const [path, target] of links) if (!isVisible(path)) args.push("--symlink", target, path);
  return args;
}

function cover(path: string): string[] {
  if (!trace(path)) return [];
  return statSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
}

/** The mounts that lie in the user's home, each with its place in the call's. */
export function placesInHome({ folders, settings, environment }: CallSite, secluded: string[]) {
  return (settings.mounts ?? []).flatMap((mount) => {
    const source = mountSource(mount, environment);
    const real = trace(source)?.real;
    if (!real || secluded.includes(real) || !mount.startsWith("~/")) return [];
    const place = join(folders.home, relative(userHome(environment), source));
    refuseLinks(folders.home, place);
    return { real, place };
  });
}

/** The call's own folders, and in its home the mounts that lie in the user's. */
export function callView(site: CallSite, secluded: string[]): string[] {
  const { folders } = site;
  const args = [folders.workspace, folders.home, folders.tmp].flatMap((folder) => ["--bind", folder, folder]);
  args.push("--ro-bind", folders.files, folders.files);
  for (const { real, place } of placesInHome(site, secluded)) {
    args.push("--ro-bind", real, place);
    for (const path of outermost(secluded.filter((path) => isWithin(path, real)))) {
      args.push(...cover(path).map((word) => (word === path ? join(place, relative(real, path)) : word)));
    }
  }
  return args;
}

/**
 * Bubblewrap creates a mount point before it confines itself, so a link that the agent left in its home would lead it
 * outside.
 */
function refuseLinks(home: string, place: string): void {
  let folder = home;
  for (const name of relative(home, place).split("/")) {
    const entry = readdirSync(folder, { withFileTypes: true }).find((entry) => entry.name === name);
    folder = join(folder, name);
    if (entry?.isSymbolicLink())
      throw new Error(`~/${relative(home, folder)} has become a link, where a mount belongs`);
    if (!entry?.isDirectory()) return;
  }
}
