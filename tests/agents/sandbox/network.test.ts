import { once } from "node:events";
import { createServer } from "node:http";
import * as assert from "uvu/assert";
import { runProcess } from "../../../services/agents/process/run-process.ts";
import { allowsHost, parseHostRule } from "../../../services/agents/sandbox/hosts.ts";
import { needs } from "../../support/programs.ts";
import { prepareCall } from "../calls.ts";

const test = needs("bwrap", "curl");
const servers = [];
test.after(() => servers.forEach((server) => void server.close()));

async function listen(word) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request.url);
    response.end(word);
  });
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { seen, port: server.address().port };
}

async function printed(script, { allowHosts, ports } = {}) {
  const { call } = prepareCall({ settings: { sandbox: "auto", allowHosts } });
  let output = "";
  const add = (text) => {
    output += text;
  };
  await runProcess(call, { command: ["sh", "-c", script], ports, timeoutSeconds: 60, onStdout: add, onStderr: add });
  return output;
}

test("the network is closed, and a request's ports alone are open", async () => {
  const [open, closed] = [await listen("open"), await listen("closed")];
  const script = `for port in ${open.port} ${closed.port}; do curl -s 127.0.0.1:$port || printf ' refused'; done`;
  assert.is(await printed(script), " refused refused");
  assert.is(await printed(script, { ports: [open.port] }), "open refused");
  assert.equal([open.seen, closed.seen], [["/"], []]);
});

test("an allowed host is reached directly, by proxy and by tunnel, and another by none", async () => {
  const [open, closed] = [await listen("open "), await listen("closed ")];
  const ways = (port) => `
    curl -s localhost:${port}/direct || printf 'refused '
    curl -sf --noproxy '' localhost:${port}/proxy || printf 'refused '
    curl -sfp --noproxy '' localhost:${port}/tunnel || printf 'refused '`;
  const output = await printed(ways(open.port) + ways(closed.port), { allowHosts: [`LocalHost:${open.port}`] });
  assert.is(output, "open open open refused refused refused ");
  assert.equal([open.seen, closed.seen], [["/direct", "/proxy", "/tunnel"], []]);
});

test("a rule matches whole names, and its port if it has one", () => {
  const rules = ["one.test", "*.two.test", "three.test:8443"].map(parseHostRule);
  const allowed = (address) => allowsHost(rules, address.split(":")[0], Number(address.split(":")[1]));
  const yes = ["one.test:443", "a.two.test:80", "a.b.two.test:443", "three.test:8443"];
  const no = ["a.one.test:443", "one.test.other.test:443", "two.test:443", "atwo.test:443", "three.test:443"];
  assert.equal([...yes, ...no].filter(allowed), yes);
  assert.equal(["*", "https://one.test", "one.test/path", "one.test:0", "one.test:70000"].filter(parseHostRule), []);
});

test.run();
