// NATS checks the subject of a request, and not the one that it names for the reply. In one account, whoever may read
// could thus have the server write to a log, or ask it to delete a stream. So each role but the coordinator has an account
// of its own. A reply stays in that account, where it can reach only what the role imports.
import { ACCESS_ROLES, type AccessRole, permissionsOf } from "./permissions.ts";

/** It holds the streams, and is the name of their folder on the server's disk. */
export const STORE_ACCOUNT = "HARNESS2";
/** Where a server with no accounts keeps its streams. */
export const GLOBAL_ACCOUNT = "$G";

const GUESTS = ACCESS_ROLES.filter((role) => role !== "coordinator");
/** Unless an account imports this, the server answers all of JetStream's API there with "not enabled". */
const ACCOUNT_INFO = "$JS.API.INFO";

/** An import cannot leave out a stream by name, so a reply could be aimed at the inbox's consumer. Idle readers expire. */
const isImported = (subject: string) => subject !== "$JS.API.CONSUMER.DELETE.*.*";

function servicesOf(role: AccessRole): string[] {
  return [ACCOUNT_INFO, ...permissionsOf(role).publish.allow.filter(isImported)];
}

function streamsOf(role: AccessRole): string[] {
  return permissionsOf(role).subscribe.allow.filter((subject) => !subject.startsWith("_INBOX"));
}

export function accountsWith(userOf: (role: AccessRole) => object): object {
  const all = (subjectsOf: typeof servicesOf) => [...new Set(GUESTS.flatMap(subjectsOf))];
  // One pull is answered with many messages.
  const exports = [
    ...all(servicesOf).map((service) => ({
      service,
      ...(service.includes(".MSG.NEXT.") && { response_type: "stream" }),
    })),
    ...all(streamsOf).map((stream) => ({ stream })),
  ];
  const guests = GUESTS.map((role) => {
    const from = (subject: string) => ({ account: STORE_ACCOUNT, subject });
    const imports = [
      ...servicesOf(role).map((subject) => ({ service: from(subject) })),
      ...streamsOf(role).map((subject) => ({ stream: from(subject) })),
    ];
    return [`${STORE_ACCOUNT}_${role.toUpperCase()}`, { users: [userOf(role)], imports }];
  });
  return {
    [STORE_ACCOUNT]: { jetstream: "enabled", users: [userOf("coordinator")], exports },
    ...Object.fromEntries(guests),
  };
}
