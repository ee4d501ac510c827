// Tar files entry by entry, for what `tar` itself would not write.
import { Header } from "tar";

const BLOCK = 512;

export function tarEntry(path: string, content: string | Uint8Array = "", fields = {}): Buffer {
  const body = Buffer.from(content);
  const header = new Header({ path, size: body.length, type: "File", mode: 0o644, mtime: new Date(0), ...fields });
  header.encode();
  return Buffer.concat([header.block, body, Buffer.alloc(-body.length & (BLOCK - 1))]);
}

export const tarOf = (entries: Buffer[]) => Buffer.concat([...entries, Buffer.alloc(2 * BLOCK)]);
