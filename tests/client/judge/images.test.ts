import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { putText, putValue } from "../../../services/base/blobs/blobs.ts";
import { putFolder } from "../../../services/base/blobs/folder.ts";
import { MemoryBlobs } from "../../../services/base/blobs/memory-blobs.ts";
import { MAX_IMAGE_BYTES } from "../../../services/documents/limits.ts";
import { judgeJob } from "../../../services/roles/judge/job.ts";
import { listInputFiles } from "../../../services/tasks/input-files.ts";
import { PNG, writeWithPandoc } from "../../documents/office.ts";
import { project } from "../../launch/settings/project.ts";
import { needs } from "../../support/programs.ts";
import { scratch } from "../../support/scratch.ts";

const test = needs("pandoc");
const picture = (name) => Buffer.concat([PNG, Buffer.from(name)]);

async function docxWith(pictures) {
  const folder = scratch();
  for (const [index, bytes] of pictures.entries()) writeFileSync(join(folder, `${index}.png`), bytes);
  const markdown = pictures.map((_, index) => `![](<${join(folder, `${index}.png`)}>)`).join("\n\n");
  return readFileSync(await writeWithPandoc(join(folder, "memo.docx"), markdown));
}

test("a criterion that asks for images gets image files, then the pictures in notebooks and Word files, eight and none twice", async () => {
  const stored = (name) => ({
    "image/png": picture(name)
      .toString("base64")
      .match(/.{1,40}/g),
  });
  const cells = [
    { cell_type: "markdown", source: "", attachments: { "a.png": stored("pasted") } },
    { cell_type: "code", source: "", outputs: [{ data: stored("file") }, { data: stored("drawn") }] },
  ];
  const huge = Buffer.concat([PNG, Buffer.alloc(MAX_IMAGE_BYTES)]);
  const files = {
    "analysis.ipynb": JSON.stringify({ cells }),
    "damaged.ipynb": "no",
    "memo.docx": await docxWith([huge, ...["drawn", ..."123456"].map(picture)]),
    "z.png": picture("file"),
  };
  const blobs = new MemoryBlobs();
  const criteria = [true, false].map((images) => ({ conditions: ["It is clear"], weight: 1, images }));
  const brief = {
    role: "judge",
    task: "a",
    output: await putFolder(blobs, await listInputFiles(project(files), "", new Set())),
    rubric: await putValue(blobs, { description: "", criteria, otherLines: [] }),
    prompt: await putText(blobs, "Judge."),
  };
  const shownFor = async (criterion) => {
    const { images } = await judgeJob({ ...brief, criterion }, {}, { own: blobs, main: blobs }).prepare(scratch());
    return images.map((path) => readFileSync(path).toString("latin1", PNG.length, PNG.length + 9));
  };
  assert.equal(await shownFor(0), ["file", "pasted", "drawn", ..."12345"]);
  assert.equal(await shownFor(1), []);
});

test.run();
