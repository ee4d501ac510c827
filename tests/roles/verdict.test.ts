import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseScore, parseVerdict } from "../../services/roles/judge/reply.ts";

const SEEDED = { seed: 9, numRuns: 300 };
const prose = fc.string({ unit: fc.constantFrom("pass", "fail", "verdict", " ", "\r\n", "é", "😀", ".", "1", "<b>") });
const dress = fc.string({ unit: fc.constantFrom(..." \n*_`\"'."), maxLength: 3 });
const word = fc.constantFrom("pass", "PASS", "Passed", "fail", "Fail", "FAILED", "pass or fail", "not pass");

test("amid any prose, a reply has a score exactly when its verdicts are plain and agree", () => {
  const verdicts = fc.array(fc.tuple(prose, dress, word, dress), { maxLength: 3 });
  const property = fc.property(verdicts, prose, (said, end) => {
    const reply = said.map(([before, ...inside]) => `${before}<verdict>${inside.join("")}</verdict>`).join("") + end;
    const scores = new Set(said.map(([, , word]) => (word.includes(" ") ? undefined : Number(/^p/i.test(word)))));
    const verdict = parseVerdict(reply);
    assert.is(verdict.score, scores.size === 1 ? [...scores][0] : undefined);
    assert.is("problem" in verdict, verdict.score === undefined);
  });
  fc.assert(property, SEEDED);
});

test("after any log, a check's last line is its score exactly when it is from 0 to 1", () => {
  const number = fc.oneof(fc.double({ min: 0, max: 1 }), fc.double());
  const property = fc.property(prose, number, fc.constantFrom("", "\n", " \r\n\r\n"), (log, score, end) => {
    const expected = score >= 0 && score <= 1 ? Math.abs(score) : undefined;
    assert.is(parseScore(`${log}\n${score}${end}`).score, expected);
  });
  fc.assert(property, SEEDED);
});

test("a last line of a million digits and a letter is no score", () => {
  assert.ok("problem" in parseScore(`${"2".repeat(1_000_000)}x`));
});

test.run();
