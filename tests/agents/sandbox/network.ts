// What every sandbox that confines promises of the network.
import { once } from "node:events";
import { createServer } from "node:http";
import * as assert from "uvu/assert";
import { runProcess } from "../../../services/agents/process/run-process.ts";
import { prepareCall } from "../calls.ts";
import { within } from "./planted.ts";

const servers = [];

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

export function testNetwork(test, place) {
  test.after(() => servers.forEach((server) => void server.close()));

  async function printed(script, { allowHosts, ports } = {}) {
    const { call } = prepareCall(within(place, { settings: { allowHosts } }));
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

  test("the public network does not lead to the worker's own machine", async () => {
    const { seen, port } = await listen("closed");
    const script = `for host in localhost 127.0.0.1; do curl -s --noproxy '' -o /dev/null -w '%{http_code} ' $host:${port}; done`;
    assert.equal([await printed(script, { allowHosts: ["*"] }), seen], ["403 403 ", []]);
  });
}
