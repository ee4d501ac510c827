// What a supervisor prepares for a listener. It runs in the server's folder, holding the lock.
import { X509Certificate } from "node:crypto";
import { hostname, networkInterfaces } from "node:os";
import { formatUrl } from "../access/addresses.ts";
import { issueCertificate, TLS_FILES } from "../access/certificates.ts";
import { writeCredentials } from "../access/credentials.ts";
import { readCertificates, readKeyPair } from "../access/pem-files.ts";
import { writePrivateFile } from "../access/private-file.ts";
import type { CertificateFiles } from "../access/server-access.ts";
import { LOOPBACK } from "./config.ts";
import { isEveryInterface, type Listener, usesTls } from "./listener.ts";
import { FILES, keptPassword } from "./server-folder.ts";

const ACCESS_FOLDER = "../access";

export interface OpenListener {
  certificate: CertificateFiles | undefined;
  /** Writes the roles' credentials, once the port is known. */
  publish(port: number): void;
}

export async function openListener(listener: Listener): Promise<OpenListener> {
  const hosts = isEveryInterface(listener.host) ? [...ownAddresses(), hostname()] : [listener.host];
  const tls = usesTls(listener) ? await prepareTls(listener, hosts) : undefined;
  return {
    certificate: tls && { certFile: TLS_FILES.cert, keyFile: TLS_FILES.key },
    publish(port) {
      const urls = (tls?.hosts ?? hosts).map((host) => formatUrl({ host, port }, tls !== undefined));
      writeCredentials(ACCESS_FOLDER, keptPassword("."), urls.join(","), tls?.ca);
    },
  };
}

function ownAddresses(): string[] {
  const interfaces = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  return interfaces.filter(({ internal, family }) => !internal && family === "IPv4").map(({ address }) => address);
}

/** Leaves a certificate in the folder, and says what other machines should call it and trust. */
async function prepareTls(listener: Listener, hosts: string[]): Promise<{ hosts: string[]; ca: string }> {
  const given = await readKeyPair("--listen", listener.certFile, listener.keyFile);
  if (!given) {
    const ca = await issueCertificate(".", [...new Set([...hosts, hostname(), "localhost", LOOPBACK])]);
    writePrivateFile(FILES.trust, ca);
    return { hosts, ca };
  }
  writePrivateFile(TLS_FILES.cert, given.cert);
  writePrivateFile(TLS_FILES.key, given.key);
  writePrivateFile(FILES.trust, given.cert);
  const ca = listener.caFile ? await readCertificates(listener.caFile) : given.cert;
  return { hosts: namesFor(new X509Certificate(given.cert), hosts), ca };
}

/** The hosts that a certificate covers, or else its own names. */
function namesFor(certificate: X509Certificate, hosts: string[]): string[] {
  const names = Array.from(certificate.subjectAltName?.matchAll(/(?:DNS|IP Address):([\w.:-]+)/g) ?? [], (match) =>
    String(match[1]),
  );
  const covered = hosts.filter((host) => names.includes(host) || certificate.checkHost(host));
  return [covered, names].find((list) => list.length > 0) ?? hosts;
}
