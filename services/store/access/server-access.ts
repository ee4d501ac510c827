// The part of a server's configuration that says who may connect, for the embedded server and for a cluster alike.

import { createHmac } from "node:crypto";
import { accountsWith } from "./accounts.ts";
import { ACCESS_ROLES, type AccessRole, permissionsOf } from "./permissions.ts";

/** A busy machine is slow to finish a handshake. */
const HANDSHAKE_SECONDS = 30;

export interface CertificateFiles {
  certFile: string;
  keyFile: string;
}

/** One kept secret gives every role's password, and no password gives away another. */
export function passwordOf(secret: string, role: AccessRole): string {
  return createHmac("sha256", secret).update(role).digest("hex");
}

/** `isOneAccount` is for a cluster that already keeps its streams outside any account. */
export function renderAccess(secret: string, certificate: CertificateFiles | undefined, isOneAccount = false): string {
  const userOf = (user: AccessRole) => ({ user, password: passwordOf(secret, user), permissions: permissionsOf(user) });
  const users = isOneAccount
    ? block("authorization", { users: ACCESS_ROLES.map(userOf) })
    : `${block("authorization", {})}accounts: ${JSON.stringify(accountsWith(userOf), null, 2)}\n`;
  const tls = certificate && { cert_file: certificate.certFile, key_file: certificate.keyFile };
  return users + (tls ? block("tls", tls) : "");
}

function block(name: string, settings: object): string {
  return `${name}: ${JSON.stringify({ ...settings, timeout: HANDSHAKE_SECONDS }, null, 2)}\n`;
}
