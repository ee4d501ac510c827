import { extractText, getDocumentProxy } from "unpdf";
import { paragraphs } from "./markdown.ts";

export async function pdfText(bytes: Buffer): Promise<string> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error: Error) => {
    throw error.name === "PasswordException" ? new Error("it has a password") : error;
  });
  const { text: pages } = await extractText(pdf);
  if (pages.every((page) => !page.trim())) throw new Error("its pages hold no text, as in a scan");
  return paragraphs(pages.flatMap((page, index) => [`## Page ${index + 1}`, page.trim() || "[No text on this page.]"]));
}
