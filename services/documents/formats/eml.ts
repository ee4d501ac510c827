import PostalMime, { decodeWords } from "postal-mime";
import { htmlText } from "./html.ts";
import { paragraphs } from "./markdown.ts";

const HEADERS = ["From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject"];

export async function mailText(
  bytes: Buffer,
  attachmentText: (name: string, bytes: Buffer) => Promise<string>,
): Promise<string> {
  const start = bytes.toString("hex", 0, 3) === "efbbbf" ? 3 : 0;
  const mail = await PostalMime.parse(bytes.subarray(start), { forceRfc822Attachments: true });
  const headers = HEADERS.flatMap((name) =>
    mail.headers.filter(({ key }) => key === name.toLowerCase()).map(({ value }) => `${name}: ${decodeWords(value)}`),
  );
  if (headers.length === 0) throw new Error("it has no sender, recipient, date or subject");
  const parts = [headers.join("\n"), mail.text?.trim() || htmlText(mail.html ?? "")];
  for (const { filename, mimeType, content } of mail.attachments) {
    const name = filename ?? (mimeType === "message/rfc822" ? "message.eml" : "unnamed");
    const attached = typeof content === "string" ? Buffer.from(content) : Buffer.from(new Uint8Array(content));
    parts.push(`## Attachment: ${name}`, (await attachmentText(name, attached)).trim());
  }
  return paragraphs(parts);
}
