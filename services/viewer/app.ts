import { readFile } from "node:fs/promises";
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { ZodError } from "zod";
import { logFailure } from "../base/logger.ts";
import { packagePath } from "../base/package-path.ts";
import { UserError } from "../base/user-error.ts";
import { CHART_CSS } from "../outputs/charts/style.ts";
import { REPORT_STYLE } from "../outputs/report/page.ts";
import { serverProblem } from "../store/errors.ts";
import { routeControls } from "./control-routes.ts";
import type { Controls } from "./controls.ts";
import { guard } from "./guard.ts";
import { queriesOf } from "./queries.ts";
import { download, preview, SANDBOXED } from "./stored-bytes.ts";
import { pulses, steps } from "./streams.ts";
import type { WatchedRuns } from "./watched-runs.ts";

const PAGE = `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>harness2</title>
<link rel="icon" href="/icon.svg"><link rel="stylesheet" href="/main.css">
<script type="module" src="/main.js"></script></head>
<body><noscript>The viewer needs JavaScript.</noscript></body></html>
`;
const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path fill="#3563d9" d="M1 6h9v9H1zM11 1h4v4h-4z"/></svg>`;

const [SELF, NONE] = [["'self'"], ["'none'"]];
const HEADERS = secureHeaders({
  strictTransportSecurity: false,
  contentSecurityPolicy: {
    ...{ defaultSrc: NONE, baseUri: NONE, formAction: NONE, frameAncestors: NONE },
    ...{ scriptSrc: SELF, styleSrc: SELF, imgSrc: SELF, connectSrc: SELF, frameSrc: SELF },
  },
});

function failure(error: Error, context: Context): Response {
  if (error instanceof ZodError) {
    return context.json({ problem: `This address has no valid "${error.issues[0]?.path.join(".")}".` }, 400);
  }
  if (!(error instanceof UserError)) logFailure("error", "the viewer failed", { path: context.req.path })(error);
  return context.json({ problem: serverProblem(error) }, error instanceof UserError ? 404 : 500);
}

export async function viewerApp(runs: WatchedRuns, token: string, controls?: Controls) {
  const built = (name: string) => readFile(packagePath("dist", "services", "viewer", "browser", name), "utf8");
  const assets = [
    ["/main.js", "text/javascript", await built("main.js")],
    ["/main.css", "text/css", REPORT_STYLE + CHART_CSS + (await built("main.css"))],
    ["/icon.svg", "image/svg+xml", ICON],
  ] as const;

  const app = new Hono<{ Bindings: HttpBindings }>().onError(failure);
  app.use((context, next) => (context.req.path === "/api/preview" ? SANDBOXED : HEADERS)(context, next));
  app.use(guard(token, controls !== undefined), (context, next) => {
    context.header("cache-control", "no-store");
    return next();
  });
  for (const [path, type, text] of assets) {
    app.get(path, (context) => context.body(text, 200, { "content-type": `${type}; charset=utf-8` }));
  }
  for (const [name, answer] of Object.entries(queriesOf(runs, controls))) {
    app.get(`/api/${name}`, async (context) => context.json<object | null>(await answer(context.req.query())));
  }
  app.get("/api/pulses", (context) => pulses(context, runs));
  app.get("/api/steps", (context) => steps(context, runs));
  app.get("/api/download", (context) => download(context, runs));
  app.get("/api/preview", (context) => preview(context, runs));
  if (controls) routeControls(app, runs, controls);
  app.get("/api/*", (context) => context.json({ problem: "The viewer has no such query." }, 404));
  return app.get("*", (context) => context.html(PAGE));
}
