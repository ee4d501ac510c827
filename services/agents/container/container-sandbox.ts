import type { Caps } from "../../../events/container.ts";
import { messageOf } from "../../base/user-error.ts";
import { commandFolder, readerInstallation } from "../process/reader-command.ts";
import { networkOf } from "../sandbox/network.ts";
import { trace } from "../sandbox/paths.ts";
import type { CallSite, Sandbox } from "../sandbox/sandbox.ts";
import { Container } from "./container.ts";
import { findEngine, SandboxError } from "./engine.ts";
import { DEFAULT_IMAGE, forgetImage, type ImageSource, readyImage, sourceOf } from "./images.ts";
import type { User } from "./inside/protocol.ts";
import { outfitFor } from "./outfit.ts";
import { startContainer } from "./start.ts";
import { workerNode } from "./worker-node.ts";

interface Opening {
  source: ImageSource;
  caps: Caps;
  /** The worker's programs that the agent needs. */
  programs: string[];
  /** Set for a task's own container, which is as the task made it. `user` is by default the image's. */
  task?: { user: string | undefined };
}

/** Resolves once the supervisor has answered, so that a container that cannot start costs no model call. */
export async function openContainer(
  site: CallSite,
  { source, caps, programs, task }: Opening,
): Promise<{ container: Container; user: User }> {
  const engine = await findEngine(site.environment);
  const [image, node] = await Promise.all([
    readyImage(engine, source, site.signal),
    workerNode(engine, site.environment),
  ]);
  // A package manager may have installed us through links, and Node looks for a package's own from its real place.
  const reader = task ? [] : readerInstallation().flatMap((path) => trace(path) ?? []);
  const links = reader.flatMap((each) => each.links);
  const outfit = await outfitFor(
    site,
    node,
    programs,
    reader.map(({ real }) => real),
  );
  const running = startContainer(engine, { image: image.id, outfit, caps, keepsRights: task !== undefined });
  const container = new Container(running, image, outfit, site.folders.files);
  try {
    if (links.length > 0) await container.link.ask("makeLinks", { links });
    return { container, user: await container.link.ask("findUser", { name: task && (task.user ?? image.user) }) };
  } catch (error) {
    forgetImage(engine, source);
    await container.remove();
    throw new SandboxError(`${engine.name} could not start the container: ${messageOf(error)}`);
  }
}

/** The call's folders in the user's image, under the paths that they have on the worker. */
export async function containerSandbox(site: CallSite, programs: string[]): Promise<Sandbox> {
  const { image = DEFAULT_IMAGE, caps = {} } = site.settings;
  const { container, user } = await openContainer(site, { source: sourceOf(image), caps, programs });
  return {
    workdir: site.folders.workspace,
    node: container.outfit.node,
    async start({ settings, folders, environment }, { command, variables, ports }) {
      const network = networkOf(settings.allowHosts ?? [], ports, environment);
      await container.openDoors(network.doors);
      const given = { ...variables, ...network.variables, PATH: commandFolder(folders) };
      return container.start({
        command,
        variables: container.variablesWith(user, given),
        cwd: folders.workspace,
        user,
      });
    },
    close: container.remove,
  };
}
