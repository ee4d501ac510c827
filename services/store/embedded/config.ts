import { type CertificateFiles, renderAccess } from "../access/server-access.ts";

export const LOOPBACK = "127.0.0.1";
/** Asks the server to choose a free port. */
export const ANY_PORT = -1;

export interface ServerSettings {
  host: string;
  port: number;
  secret: string;
  certificate: CertificateFiles | undefined;
}

/** The server's configuration. The store's path is relative, so the home may have any name and may be moved. */
export function renderConfig({ host, port, secret, certificate }: ServerSettings): string {
  return `# Written anew each time the server starts.
server_name: "harness2"
host: "${host}"
port: ${port}
max_payload: 8MB

${renderAccess(secret, certificate)}
jetstream {
  store_dir: "."
  sync_interval: always
}
`;
}
