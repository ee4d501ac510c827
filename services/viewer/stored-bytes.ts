// The two routes by which a stored file reaches a browser as something other than JSON.
import { Readable } from "node:stream";
import type { Context } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { z } from "zod";
import { Digest } from "../../events/digest.ts";
import { type BlobReader, getRange } from "../base/blobs/blobs.ts";
import { UserError } from "../base/user-error.ts";
import { HEAD_BYTES, imageTypeOf } from "../documents/format.ts";
import { markupOf } from "./content-views.ts";
import { wholeText } from "./file-views.ts";
import type { WatchedRuns } from "./watched-runs.ts";

const Asked = z.object({ run: z.string(), digest: Digest, name: z.string() });

/** An origin of its own, with no cookie, script, form or request. */
export const SANDBOXED = secureHeaders({
  strictTransportSecurity: false,
  contentSecurityPolicy: {
    ...{ sandbox: [], defaultSrc: ["'none'"], baseUri: ["'none'"], formAction: ["'none'"] },
    ...{ frameAncestors: ["'self'"], styleSrc: ["'unsafe-inline'"], imgSrc: ["data:"], fontSrc: ["data:"] },
  },
});

/** Where a browser may put each. In a tab of its own, a file could pass for the viewer and lead elsewhere. */
const MARKUP = {
  html: { type: "text/html", destination: "iframe" },
  svg: { type: "image/svg+xml", destination: "image" },
};

/**
 * A content policy stops requests, but not the connections that a browser opens ahead of one. So the elements that
 * ask for those become ones that do nothing. A tag's name has no escapes in HTML.
 */
function withoutLinks(html: string): string {
  return html
    .replace(/(?<=<\/?)a(?=[\s/>])/gi, "u")
    .replace(/(?<=<)(link|meta|base|area|i?frame|object|embed)(?=[\s/>])/gi, "param");
}

function bodyOf(blobs: BlobReader, digest: Digest): ReadableStream {
  return Readable.toWeb(Readable.from(blobs.read(digest), { objectMode: false })) as ReadableStream;
}

/** Always an attachment of no known type, so that a browser never runs what an agent wrote. */
export async function download(context: Context, runs: WatchedRuns): Promise<Response> {
  const { run, digest, name } = Asked.parse(context.req.query());
  const { blobs } = await runs.open(run);
  // A missing blob is refused before the download begins.
  await getRange(blobs, digest, 0, 1);
  const fileName = encodeURIComponent(name.split("/").at(-1) ?? "").replace(
    /['()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );
  return context.body(bodyOf(blobs, digest), 200, {
    "content-type": "application/octet-stream",
    "content-disposition": `attachment; filename*=UTF-8''${fileName}`,
  });
}

/** An image's type comes from its first bytes, never from its name. Serve it only under `SANDBOXED`. */
export async function preview(context: Context, runs: WatchedRuns): Promise<Response> {
  const { run, digest, name } = Asked.parse(context.req.query());
  const { blobs } = await runs.open(run);
  const imageType = imageTypeOf(await getRange(blobs, digest, 0, HEAD_BYTES));
  if (imageType) return context.body(bodyOf(blobs, digest), 200, { "content-type": imageType });
  const markup = markupOf(name);
  const isInPlace = markup && context.req.header("sec-fetch-dest") === MARKUP[markup].destination;
  const text = isInPlace ? await wholeText(blobs, digest, name) : undefined;
  if (!markup || text === undefined) throw new UserError("This file cannot be shown here. Download it to open it.");
  const headers = { "content-type": `${MARKUP[markup].type}; charset=utf-8` };
  return context.body(markup === "html" ? withoutLinks(text) : text, 200, headers);
}
