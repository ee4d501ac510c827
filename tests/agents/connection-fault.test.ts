import { test } from "uvu";
import * as assert from "uvu/assert";
import { connectionFaultOf } from "../../services/agents/provider-fault.ts";

const failure = (message, code, cause) => new TypeError(message, { cause: Object.assign(new Error(cause), { code }) });

test("a route or TLS that fails is free only if it failed before the request was sent", () => {
  const before = [
    failure("fetch failed", "EHOSTUNREACH", "connect EHOSTUNREACH 192.0.2.1:443"),
    failure("fetch failed", "ERR_SSL_WRONG_VERSION_NUMBER", "wrong version number"),
  ];
  const after = [
    failure("fetch failed", "EHOSTUNREACH", "read EHOSTUNREACH"),
    failure("fetch failed", "ERR_SSL_DECRYPTION_FAILED_OR_BAD_RECORD_MAC", "decryption failed or bad record mac"),
    failure("terminated", "ERR_SSL_UNEXPECTED_MESSAGE", "unexpected message"),
  ];
  const billed = (errors) => errors.map((error) => connectionFaultOf(error).maybeBilled);
  assert.equal(billed(before), [false, false]);
  assert.equal(billed(after), [true, true, true]);
});

test.run();
