import { deepEqual, ok } from "node:assert/strict";
import { MAX_REMARK_CHARS } from "../../../events/outcome.ts";
import { descriptionIn } from "../../../services/launch/mine/description.ts";
import { MAX_NOTES_CHARS, parseNotes } from "../../../services/roles/editor/reply.ts";
import { parseReason, parseScore, parseVerdict } from "../../../services/roles/judge/reply.ts";
import { parseReflection } from "../../../services/roles/reflector/reply.ts";
import { withAbsencesMarked } from "../../../services/roles/reflector/standalone.ts";
import { parseChoice, parseRefine } from "../../../services/roles/selector/reply.ts";
import { mutateText } from "../mutate.ts";
import type { Target } from "../target.ts";

const IDS = ["A", "B"];
const SAMPLES = [
  "<think>A? <choice>A</choice></think>\n<why>It adds up.</why><choice>**Candidate B**</choice><refine>no</refine>",
  "<reason>It has `<think>` in it.</reason>\n```xml\n<verdict>Passed.</verdict>\n```\n",
  "<edits>- system.md: helped</edits><cue>A sum</cue><lesson>Add twice.</lesson><evidence>agg1</evidence>",
  "Nothing carries over.\n**NO_ENTRY**\n",
  "[THINK]Hm.[/THINK]<notes>Added a check.</notes><request>Round half up.</request>",
  "3 of 4 passed\n0.75\n",
];
const TAGS = "think why choice refine reason verdict cue lesson confidence notes request unfit".split(" ");
const WORDS = [...TAGS.flatMap((tag) => [`<${tag}>`, `</${tag}>`]), "```\n", "```a\n", "NO_ENTRY", "fail", "◁think▷"];
const NO_EVIDENCE = { "message.txt": "", "change.diff": "", "tests.diff": "", "failure.txt": "" };

export const target: Target = {
  make: (dice) => ({ name: "reply.txt", bytes: Buffer.from(mutateText(dice, dice.pick(SAMPLES), WORDS)) }),
  check({ bytes }) {
    const reply = String(bytes);
    const [choice, verdict, score] = [parseChoice(reply, IDS), parseVerdict(reply), parseScore(reply)];
    ok("id" in choice ? IDS.includes(choice.id) : choice.problem);
    ok(("id" in choice ? choice.why : choice.problem).length <= MAX_REMARK_CHARS);
    if ("score" in verdict) ok(reply.toLowerCase().includes(["fail", "pass"][verdict.score]), "a verdict is made up");
    if ("score" in score) ok(score.score >= 0 && score.score <= 1);
    if (parseRefine(reply) === false) ok(/no/i.test(reply), "a task is ended unasked");
    ok(parseNotes(reply).length <= MAX_NOTES_CHARS);
    ok(parseReason(reply).length <= reply.length);
    const reflection = parseReflection(reply);
    if (reflection.kind === "entry") {
      ok(reflection.cue && reflection.lesson && reflection.evidence);
      ok(withAbsencesMarked(reflection.edits, []).length >= reflection.edits.length);
    }
    descriptionIn(reply, NO_EVIDENCE);
    const draft = `<think>${reply.replace(/think|thought|reasoning/gi, "x")}</think>`;
    if (!/`/.test(reply)) deepEqual(parseVerdict(`${draft}<verdict>fail</verdict>`), { score: 0 }, "a draft counts");
    return "id" in choice || "score" in verdict || "score" in score || reflection.kind !== "refused"
      ? "read"
      : "refused";
  },
};
