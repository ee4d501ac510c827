export const LOOPBACK = "127.0.0.1";
export const USER = "harness2";
/** Asks the server to choose a free port. */
export const ANY_PORT = -1;

export interface ServerSettings {
  port: number;
  password: string;
}

/** The server's configuration. The store's path is relative, so the home may have any name and may be moved. */
export function renderConfig({ port, password }: ServerSettings): string {
  return `# Written anew each time the server starts.
server_name: "harness2"
host: "${LOOPBACK}"
port: ${port}
max_payload: 8MB

authorization {
  user: "${USER}"
  password: ${JSON.stringify(password)}
  timeout: 30
}

jetstream {
  store_dir: "."
  sync_interval: always
}
`;
}
