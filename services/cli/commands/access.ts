import { UserError } from "../../base/user-error.ts";
import { writeClusterAccess } from "../../store/access/cluster-access.ts";
import type { Invocation } from "../invocation.ts";
import { note, show } from "../terminal.ts";
import { under } from "../views/table.ts";

export async function main({ flags, global }: Invocation<{ out?: string; servers?: string; installedAt?: string }>) {
  const { out, servers, installedAt } = flags;
  if (!out || !servers) throw new UserError("access needs --out DIR and --servers HOST:PORT,HOST:PORT");
  const files = await writeClusterAccess({ out, servers, installedAt }, note);
  const section = (title: string, paths: string[]) => [title, ...under(paths)];
  show(global, files, [
    ...section("Copy to every node, and include access.conf in its nats.conf:", files.nodes),
    ...section("Give each machine the file of its role, for --credentials:", files.credentials),
    ...section("Keep to yourself:", files.secrets),
  ]);
}
