import { createPrivateKey, X509Certificate } from "node:crypto";
import { tryParse } from "../../base/failures.ts";
import { textOfFile } from "../../base/parsing/text-file.ts";
import { refusal } from "../../base/refusal.ts";

const MAX_PEM_BYTES = 4 * 1024 * 1024;

/** Only the certificates, since the same file may hold a key that must not be passed on. */
export async function readCertificates(path: string): Promise<string> {
  const text = textOfFile(path, MAX_PEM_BYTES);
  const pem = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g)?.join("\n") ?? "";
  if (tryParse(() => new X509Certificate(pem)).data) return `${pem}\n`;
  throw refusal(path, "holds no certificate; name a PEM file with a BEGIN CERTIFICATE line");
}

/** Undefined if neither is named. `flag` is what the two flags' names start with. */
export async function readKeyPair(flag: string, certFile: string | undefined, keyFile: string | undefined) {
  if (!certFile && !keyFile) return undefined;
  if (!certFile || !keyFile) throw refusal(`${flag}-cert`, `goes with ${flag}-key; give both or neither`);
  const [cert, key] = [await readCertificates(certFile), textOfFile(keyFile, MAX_PEM_BYTES)];
  if (isKeyOf(cert, key)) return { cert, key };
  throw refusal(keyFile, `is not the key of ${certFile}; name its PEM key, with no passphrase`);
}

function isKeyOf(cert: string, key: string): boolean {
  return tryParse(() => new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))).data ?? false;
}
