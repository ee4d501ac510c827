import { checkServerIdentity, type ConnectionOptions as TlsOptions } from "node:tls";
import { type ConnectionOptions, credsAuthenticator, nkeyAuthenticator } from "nats";
import { keepOutOfLog } from "../../base/logger.ts";
import { refusal } from "../../base/refusal.ts";
import type { SignIn } from "../server-options.ts";
import { formatUrl, parseAddresses, type ServerAddress } from "./addresses.ts";
import { type Credentials, readCredentials } from "./credentials.ts";
import { readCertificates, readKeyPair } from "./pem-files.ts";

type Identity = Pick<ConnectionOptions, "user" | "pass" | "token" | "authenticator">;

/** How to reach a server. `servers` holds no secret, and may be shown. */
export interface Route extends Identity {
  servers: string[];
  tls?: TlsOptions & ConnectionOptions["tls"];
}

/** The route to a server that is not the home's own. */
export async function routeTo(natsUrl: string | undefined, signIn: SignIn): Promise<Route> {
  const file = signIn.credentialsFile;
  const credentials = file ? await readCredentials(file) : {};
  const list = natsUrl ?? credentials.address;
  if (list === undefined) throw refusal("--credentials", "this file names no server; add --nats URL");
  const addresses = parseAddresses(list, natsUrl || !file ? "--nats" : file);
  const identity = identityOf(credentials, addresses, signIn);
  keepOutOfLog({ SIGN_IN_PASSWORD: identity.pass, SIGN_IN_TOKEN: identity.token });
  const ca = signIn.caFile ? await readCertificates(signIn.caFile) : credentials.ca;
  const keyPair = await readKeyPair("--tls", signIn.certFile, signIn.keyFile);
  const needsTls = Boolean(ca || keyPair) || addresses.some(({ tls }) => tls);
  const trust = { ca, allowPartialTrustChain: ca !== undefined, checkServerIdentity: identityCheck(addresses) };
  return {
    servers: addresses.map((address) => formatUrl(address, needsTls)),
    ...identity,
    ...(needsTls && { tls: { ...trust, ...keyPair } }),
  };
}

/** A credentials file wins over a user in the address, and that over the variables. */
function identityOf({ creds, seed, ...file }: Credentials, addresses: ServerAddress[], variables: SignIn): Identity {
  if (creds) return { authenticator: credsAuthenticator(Buffer.from(creds)) };
  if (seed) return { authenticator: nkeyAuthenticator(Buffer.from(seed)) };
  if (file.user) return { user: file.user, pass: file.password };
  const inUrl = addresses.find(({ user }) => user);
  const pass = inUrl?.password ?? variables.password;
  if (inUrl) return pass === undefined ? { token: inUrl.user } : { user: inUrl.user, pass };
  return variables.user ? { user: variables.user, pass } : { token: variables.token };
}

/** The client gives TLS no name for an IP address, and Node then asks for "localhost" instead of the address. */
function identityCheck(addresses: ServerAddress[]): typeof checkServerIdentity {
  return (name, certificate) => {
    const names = name === "localhost" ? addresses.map(({ host }) => host) : [name];
    const problems = names.map((host) => checkServerIdentity(host, certificate));
    return problems.includes(undefined) ? undefined : problems[0];
  };
}
