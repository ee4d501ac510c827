import { streams } from "../names.ts";

/** Each is also the name of a NATS user. */
export const ACCESS_ROLES = ["coordinator", "worker", "judge", "observer"] as const;
export type AccessRole = (typeof ACCESS_ROLES)[number];

export interface Permissions {
  publish: { allow: string[]; deny?: string[] };
  subscribe: { allow: string[] };
}

/** Where a role's replies arrive. Any other user keeps the usual prefix. */
export function inboxPrefixOf(user: string | undefined): string | undefined {
  return ACCESS_ROLES.some((role) => role === user) ? `_INBOX_${user}` : undefined;
}

/** Reading single messages of a stream. */
function lookUp(stream: string): string[] {
  return [`STREAM.INFO.${stream}`, `STREAM.MSG.GET.${stream}`, `DIRECT.GET.${stream}.>`].map(api);
}

/** Taking messages from a consumer that exists. */
function take(stream: string): string[] {
  return [`CONSUMER.INFO.${stream}.*`, `CONSUMER.MSG.NEXT.${stream}.*`].map(api);
}

/** Reading a stream in order, through a temporary consumer. */
function follow(stream: string): string[] {
  return [...take(stream), api(`CONSUMER.CREATE.${stream}`), api(`CONSUMER.DELETE.${stream}.*`)];
}

function api(subject: string): string {
  return `$JS.API.${subject}`;
}

/** A wildcard stands for a whole stream name, so a run's own streams are reached by allowing all and denying the rest. */
function publishRights(role: AccessRole): Permissions["publish"] {
  if (role === "coordinator") return { allow: [">"] };
  if (role === "observer") {
    const hidden = [streams.inbox, streams.offers, streams.answers, streams.grading];
    // Other languages' clients give their temporary consumers a name.
    const read = (stream: string) => [...lookUp(stream), ...follow(stream), api(`CONSUMER.CREATE.${stream}.>`)];
    return { allow: ["h2.beacon.>", api("STREAM.LIST"), ...read("*")], deny: hidden.flatMap(read) };
  }
  const isJudge = role === "judge";
  return {
    allow: [
      ...["h2.blob.*.*", "h2.inbox.*", "h2.heartbeat.*", "h2.live.>"],
      ...(isJudge ? ["h2.grading.*.*"] : []),
      ...lookUp("*"),
      ...follow(streams.queues),
      ...follow(streams.answers),
      ...take(streams.offers),
      `$JS.ACK.${streams.offers}.>`,
    ],
    deny: [streams.inbox, streams.grades, streams.live, ...(isJudge ? [] : [streams.grading])].flatMap(lookUp),
  };
}

/**
 * Subscribing shows messages as they are published, so a role may subscribe only to what it may also read from a
 * stream.
 */
const HEARS: Record<AccessRole, string[]> = {
  coordinator: ["h2.>"],
  worker: [],
  judge: [],
  observer: ["h2.live.>", "h2.runs"],
};

export function permissionsOf(role: AccessRole): Permissions {
  return { publish: publishRights(role), subscribe: { allow: [`${inboxPrefixOf(role)}.>`, ...HEARS[role]] } };
}
