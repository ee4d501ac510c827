// Office files that no program would write.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { officeFile, read } from "./reading.ts";

const textOrNote = (file: string) => read(file).catch(({ message }) => message);
const docx = (name: string, body: string) =>
  officeFile(`${name}.docx`, {
    "word/document.xml": `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>${body}</w:body></w:document>`,
  });

test("XML that is nested too deeply is refused with that reason", async () => {
  assert.match(await textOrNote(docx("deep", "<w:p>".repeat(20_000))), "nested over 500 levels deep");
});

test.run();
