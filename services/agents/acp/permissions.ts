// Nobody is there when an agent asks whether it may use a tool, so its role decides.
import { resolve } from "node:path";
import type { RequestPermissionRequest, RequestPermissionResponse } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { isWithin } from "../../base/paths.ts";
import type { AgentCall } from "../agent.ts";
import { EDITABLE_FOLDER } from "../call-folders.ts";
import { accessOf } from "../cli/native-harness.ts";
import { saysYes } from "../cli/project.ts";
import { workdirOf } from "../sandbox/sandbox.ts";
import type { ToolCall } from "./transcript.ts";

/** Few agents have a tool that removes a file, so an editor may run this one command. */
export const REMOVAL = new RegExp(String.raw`^rm(?: -[rf]+)*(?: (?:\./)?${EDITABLE_FOLDER}(?:/(?!\.\.)[\w.-]+)+/?)+$`);
const Command = z.object({ command: z.string() });

/** Each answer holds once, since "always" would cover later uses that the role may not make. */
export function answerTo(
  { options }: RequestPermissionRequest,
  tool: ToolCall,
  call: AgentCall,
): RequestPermissionResponse {
  const isFree = accessOf(call) === "solve" && saysYes(call);
  const wanted = isFree
    ? ["allow_once", "allow_always"]
    : [...(mayUse(tool, call) ? ["allow_once"] : []), "reject_once", "reject_always"];
  const [option] = wanted.flatMap((kind) => options.filter((each) => each.kind === kind));
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}

function mayUse({ kind, title = "", rawInput, locations = [], content = [] }: ToolCall, call: AgentCall): boolean {
  const access = accessOf(call);
  const top = workdirOf(call);
  const paths = [...locations, ...content].flatMap((each) => (each && "path" in each ? resolve(top, each.path) : []));
  const staysIn = (folder: string) => paths.every((path) => isWithin(path, resolve(top, folder)));
  switch (kind) {
    case "think":
      return true;
    case "read":
    case "search":
      return saysYes(call) || (paths.length > 0 && staysIn("."));
    case "edit":
    case "delete":
    case "move":
      return access !== "read" && paths.length > 0 && staysIn(access === "edit" ? EDITABLE_FOLDER : ".");
    case "execute":
      return (
        access === "solve" || (access === "edit" && REMOVAL.test(Command.safeParse(rawInput).data?.command ?? title))
      );
    default:
      return false;
  }
}
