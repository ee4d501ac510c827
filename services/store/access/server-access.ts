// The part of a server's configuration that says who may connect, for the embedded server and for a cluster alike.
import { createHmac } from "node:crypto";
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

export function renderAccess(secret: string, certificate: CertificateFiles | undefined): string {
  const users = ACCESS_ROLES.map((user) => ({
    user,
    password: passwordOf(secret, user),
    permissions: permissionsOf(user),
  }));
  const tls = certificate && { cert_file: certificate.certFile, key_file: certificate.keyFile };
  return block("authorization", { users }) + (tls ? block("tls", tls) : "");
}

function block(name: string, settings: object): string {
  return `${name}: ${JSON.stringify({ ...settings, timeout: HANDSHAKE_SECONDS }, null, 2)}\n`;
}
