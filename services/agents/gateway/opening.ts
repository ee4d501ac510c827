// Reads, for people, the request with which an agent begins a conversation, in any of the gateway's formats.
import { z } from "zod";
import type { OpeningTexts } from "../agent.ts";
import type { Body } from "./request.ts";

const SYSTEM_ROLES = ["system", "developer"];

const Part = z.looseObject({ type: z.string().optional(), text: z.string().optional() });
const Content = z.union([z.string(), z.array(Part)]).nullish();
const Tools = z.array(z.unknown()).nullish();
const Message = z.object({ role: z.string().optional(), content: Content, parts: Content, tools: Tools });
const Messages = z.array(Message).optional();
const Request = z.object({
  system: Content,
  instructions: Content,
  systemInstruction: Message.nullish(),
  tools: Tools,
  messages: Messages,
  contents: Messages,
  input: z.union([z.string().transform((content) => [Message.parse({ role: "user", content })]), Messages]),
});

function textsOf(content: z.infer<typeof Content>): string[] {
  if (typeof content === "string") return [content];
  return (content ?? []).map(({ text, type = "attachment" }) => text ?? `[${type}]`);
}

/** Undefined for a request that goes on with a conversation. */
export function openingIn(body: Body): OpeningTexts | undefined {
  const request = Request.safeParse(body).data;
  const messages = request?.messages ?? request?.contents ?? request?.input;
  const isFirst = messages?.every(({ role = "", tools }) => tools || [...SYSTEM_ROLES, "user"].includes(role));
  if (!request || !messages || !isFirst) return undefined;
  const saidBy = (roles: string[]) =>
    messages.flatMap(({ role = "", content, parts }) => (roles.includes(role) ? textsOf(content ?? parts) : []));
  const { system, instructions, systemInstruction } = request;
  return {
    seenBy: "gateway",
    system: [...textsOf(system ?? instructions ?? systemInstruction?.parts), ...saidBy(SYSTEM_ROLES)].join("\n\n"),
    tools: [request, ...messages].flatMap(({ tools }) => tools ?? []),
    message: saidBy(["user"]).join("\n\n"),
  };
}
