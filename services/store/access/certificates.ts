import { KeyObject, webcrypto } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import * as x509 from "@peculiar/x509";
import { logFailure } from "../../base/logger.ts";
import { refusal } from "../../base/refusal.ts";
import { writePrivateFile } from "./private-file.ts";

export const TLS_FILES = { ca: "ca.pem", caKey: "ca-key.pem", cert: "server.pem", key: "server-key.pem" } as const;

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 86_400_000;
const VALID_DAYS = 3650;

const newKeys = () => webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
const pemOf = (key: webcrypto.CryptoKey) => String(KeyObject.from(key).export({ type: "pkcs8", format: "pem" }));

/** It starts a day ago, for machines whose clocks are behind. */
function validity() {
  return { notBefore: new Date(Date.now() - DAY_MS), notAfter: new Date(Date.now() + VALID_DAYS * DAY_MS) };
}

async function createAuthority(folder: string): Promise<void> {
  const keys = await newKeys();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: `CN=harness2 CA ${webcrypto.randomUUID()}`,
    keys,
    signingAlgorithm: ALGORITHM,
    ...validity(),
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });
  writePrivateFile(join(folder, TLS_FILES.caKey), pemOf(keys.privateKey));
  writePrivateFile(join(folder, TLS_FILES.ca), `${certificate.toString("pem")}\n`);
}

/** The authority is kept, so that credentials already handed out still trust a new certificate. */
async function keptAuthority(folder: string) {
  const [caFile, keyFile] = [join(folder, TLS_FILES.ca), join(folder, TLS_FILES.caKey)];
  if (!existsSync(caFile)) await createAuthority(folder);
  try {
    const pem = readFileSync(caFile, "utf8");
    const key = x509.PemConverter.decodeFirst(readFileSync(keyFile, "utf8"));
    const signingKey = await webcrypto.subtle.importKey("pkcs8", key, ALGORITHM, false, ["sign"]);
    return { pem, issuer: new x509.X509Certificate(pem).subject, signingKey };
  } catch (error) {
    logFailure("debug", "cannot load the certificate authority")(error);
    throw refusal(caFile, `it or ${TLS_FILES.caKey} is lost or damaged; restore both, or remove both to start anew`);
  }
}

/** Writes a certificate for the hosts into the folder, and returns that of the authority which signed it. */
export async function issueCertificate(folder: string, hosts: string[]): Promise<string> {
  x509.cryptoProvider.set(webcrypto as Parameters<typeof x509.cryptoProvider.set>[1]);
  const { pem, issuer, signingKey } = await keptAuthority(folder);
  const { publicKey, privateKey } = await newKeys();
  const certificate = await x509.X509CertificateGenerator.create({
    subject: "CN=harness2 server",
    issuer,
    publicKey,
    signingKey,
    signingAlgorithm: ALGORITHM,
    ...validity(),
    extensions: [
      new x509.SubjectAlternativeNameExtension(
        hosts.map((value) => ({ type: isIP(value) ? "ip" : "dns", value }) as const),
      ),
      // A cluster's nodes are also each other's clients.
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth, x509.ExtendedKeyUsage.clientAuth]),
    ],
  });
  writePrivateFile(join(folder, TLS_FILES.key), pemOf(privateKey));
  writePrivateFile(join(folder, TLS_FILES.cert), `${certificate.toString("pem")}\n`);
  return pem;
}
