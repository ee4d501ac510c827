import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import * as assert from "uvu/assert";
import { openStore } from "../../services/store/connection.ts";
import { collect, newProject } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/wait.ts";
import { inChromium, sees, tab, withViewer } from "./browser.ts";

const { test, open } = inChromium();
const project = await newProject({ tasks: ["tax/a"] });
project.agent.usd = 0.25;
/** Longer than a pull or a ping. */
const IDLE_MS = 2_500;
const ACTIONS = ["pause", "cancel", "resume", "retire"];

/** Holds every call until the returned function is called. */
function holdCalls(): () => void {
  let release: () => void;
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  project.agent.script = () => held;
  return release;
}

const press = (page, name) => page.getByRole("button", { name, exact: true, disabled: false }).press("Enter");
const isAtWork = () => until(() => project.agent.running.size > 0, "a call");

async function post(url, action, changes = {}) {
  const cookie = (await fetch(url, { redirect: "manual" })).headers.get("set-cookie").split(";")[0];
  const { method = "POST", ...headers } = { cookie, origin: new URL(url).origin, ...changes };
  return fetch(new URL(`/api/control/${action}?run=r&task=tax/a&mode=parallel`, url), {
    method,
    headers: Object.entries(headers).filter(([, value]) => value) as [string, string][],
  });
}

let server: Awaited<ReturnType<typeof project.connect>>;
test.before(async () => {
  server = await project.connect({ listen: "127.0.0.1:0", run: "r" });
  await server.runs();
});
test.after(() => server.close());

test("a run is paused, resumed and cancelled from its page, and stops with the viewer that resumed it", async () => {
  let release = holdCalls();
  const running = project.run({ run: "r" });
  await isAtWork();
  const ui = project.cli(["ui", "--port", "0", "--allow-control"]);
  try {
    const { value: url } = await createInterface(ui.stdout)[Symbol.asyncIterator]().next();
    const page = await open(url, "/runs/r");
    await press(page, "Pause");
    await sees(page, ".title .status", "pausing");
    release();
    assert.is((await running).status, "paused");

    release = holdCalls();
    const calls = project.agent.calls.length;
    await press(page, "Resume…");
    await sees(page, "dialog", /Calls\d+.*Spent so far\$0\.25Budgetnone.*interrupts the run/);
    await page.keyboard.press("Enter");
    await page.locator("dialog.question").waitFor({ state: "detached" });
    await press(page, "Resume…");
    await page.getByLabel("New budget").fill("much");
    await press(page, "Resume and spend");
    await sees(page, "dialog .notice", "--budget-usd");
    assert.is(project.agent.calls.length, calls, "nothing is spent unasked");
    await page.getByLabel("New budget").fill("");
    await press(page, "Resume and spend");
    await sees(page, ".actions", "Runs in this viewer");
    await isAtWork();
    await press(page, "Cancel…");
    await press(page, "Cancel the run");
    await sees(page, ".title .status", "cancelled");
    release();

    release = holdCalls();
    await press(page, "Resume…");
    await press(page, "Resume and spend");
    await sees(page, ".title .status", "running");
  } finally {
    ui.kill("SIGINT");
    await ui.finally(release);
  }
  assert.is((await ui).exitCode, 0);
  assert.equal((await server.status()).reasonCode.code, "interrupted");
});

test("a control needs the flag, the token, POST and the viewer's own origin", async () => {
  const before = await collect(server.events());
  await withViewer(project, async (url) => {
    for (const action of ACTIONS) assert.is((await post(url, action)).status, 405);
    const page = await open(url, "/");
    await Promise.all([page.waitForResponse(/api\/controls/), page.locator(".run-row").click()]);
    await sees(page, ".task-row", "a");
    assert.is(await page.locator(".actions").count(), 0);
  });
  const { url, close } = await server.ui({ port: 0, allowControl: true });
  try {
    const refused = [
      [{ cookie: "" }, 401],
      [{ origin: "" }, 403],
      [{ origin: "null" }, 403],
      [{ origin: "http://127.0.0.1:1" }, 403],
      [{ method: "GET" }, 404],
      [{ method: "PUT" }, 405],
    ] as const;
    for (const action of ACTIONS) {
      for (const [changes, status] of refused) assert.is((await post(url, action, changes)).status, status);
    }
    assert.equal(await collect(server.events()), before);

    const page = await open(url, "/runs/r");
    await press(page, "Resume…");
    await press(page, "Resume and spend");
    await sees(page, ".title .status", "done");
    await tab(page, "Library");
    await press(page, "Retire…");
    await press(page, "Retire the lesson");
    await sees(page, ".ruled .status", "retired");
    assert.ok((await server.library())[0].retired);
  } finally {
    await close();
  }
});

test("an observer's page is told of new, killed and deleted runs, lists nothing while idle, and cannot control", async () => {
  const observer = await project.connect({
    credentials: project.path(".harness2/access/observer.json"),
    home: scratch(),
  });
  const { url, close } = await observer.ui({ port: 0, allowControl: true });
  const store = await openStore(server.location, () => {});
  // Every request of this process to the server passes here.
  const connections = Object.getPrototypeOf(store.nats);
  const [{ publish }, asked] = [connections, []];
  connections.publish = function (subject, ...rest) {
    asked.push(subject);
    return publish.call(this, subject, ...rest);
  };
  const release = holdCalls();
  try {
    const page = await open(url, "/");
    await sees(page, ".run-row", "done");
    const launch = project.cli(["eval", "--run", "e", "--against", "none", "--by", "selector"]);
    await sees(page, ".run-row", /^e.*running/);
    await isAtWork();
    launch.kill("SIGKILL");
    await sees(page, ".run-row", /^e.*interrupted/);

    // A follower asks after its reader whenever a pull has brought nothing, which is the clock here.
    const idleRounds = (count) =>
      until(() => asked.filter((subject) => /CONSUMER.INFO.H2_LOG_e/.test(subject)).length >= count, "idle pulls");
    // The page may show the kill before a ping has noticed it, and that ping makes it ask once more.
    await until(async () => {
      asked.length = 0;
      await idleRounds(3);
      return asked.every((subject) => /CONSUMER.(INFO|MSG.NEXT)|beacon/.test(subject));
    }, "the open page to ask for nothing");

    await page.locator(".run-row", { hasText: "interrupted" }).click();
    await press(page, "Resume…");
    await sees(page, "dialog .notice", "the observer's credentials, which cannot change a run");
    for (const action of ACTIONS) assert.is((await post(url, action)).status, 403);
    await server.delete("e");
    await sees(page, ".notice", 'There is no run "e"');

    await page.goto(new URL("/runs/r", url).href);
    await sees(page, ".task-row", "a");
    await page.close();
    await until(async () => {
      asked.length = 0;
      await sleep(IDLE_MS);
      return asked.length === 0;
    }, "the viewer to rest, with no page open");
  } finally {
    connections.publish = publish;
    release();
    await close();
    await Promise.all([store.close(), observer.close()]);
  }
});

test.run();
