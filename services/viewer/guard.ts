import { randomBytes } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { refusal, refuseFile } from "../base/refusal.ts";
import { isSameSecret } from "../base/secrets/same-secret.ts";

const TOKEN_BYTES = 24;
/** Any port, so that a tunnel may end on another one. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

/** The token is kept in the home, so that an open page is still let in after a restart. */
export async function tokenOf(home: string): Promise<string> {
  const file = join(home, "viewer-token");
  await mkdir(home, { recursive: true, mode: 0o700 }).catch(refuseFile(home));
  await writeFile(file, randomBytes(TOKEN_BYTES).toString("hex"), { mode: 0o600, flag: "wx" }).catch(
    (error: NodeJS.ErrnoException) => error.code === "EEXIST" || refuseFile(file)(error),
  );
  const token = (await readFile(file, "utf8").catch(refuseFile(file))).trim();
  if (/^[0-9a-f]+$/.test(token) && token.length === 2 * TOKEN_BYTES) return token;
  throw refusal(file, "holds no token; delete it, and a new one is made");
}

/** Lets in only this viewer's own pages that know the token, and lets them only read unless control is allowed. */
export function guard(token: string, allowsControl: boolean): MiddlewareHandler<{ Bindings: HttpBindings }> {
  const isToken = (given = "") => isSameSecret(given, token);
  return async (context, next) => {
    const { host = "", origin } = context.req.header();
    if (!LOOPBACK_HOST.test(host)) return context.text("The viewer answers only as 127.0.0.1 or localhost.\n", 403);
    if (origin !== undefined && origin !== `http://${host}`) return context.text("Other sites may not ask.\n", 403);
    const isControl = allowsControl && context.req.method === "POST" && context.req.path.startsWith("/api/control/");
    if (!isControl && !["GET", "HEAD"].includes(context.req.method))
      return context.text("The viewer only reads.\n", 405);
    if (isControl && origin === undefined) return context.text("A control must name the viewer as its Origin.\n", 403);
    // A cookie goes to every port of a host, so two viewers need two names.
    const cookie = `harness2-${context.env.incoming.socket.localPort}`;
    const url = new URL(context.req.url);
    if (!isControl && isToken(url.searchParams.get("token") ?? "")) {
      setCookie(context, cookie, token, { httpOnly: true, sameSite: "Strict", path: "/" });
      url.searchParams.delete("token");
      return context.redirect(url.href);
    }
    if (isToken(getCookie(context, cookie))) return next();
    return context.text('This page needs its token. Open the whole address that "harness2 ui" printed.\n', 401);
  };
}
