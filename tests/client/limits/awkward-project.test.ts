import { symlinkSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { needs } from "../../support/programs.ts";
import { newProject } from "../../support/project.ts";
import { scratch } from "../../support/scratch.ts";
import { filesIn } from "../../support/scripted-agent.ts";

const test = needs("bwrap");

const PROJECT = "Zoë's v1.2 [draft] *?";
const TASK = "impôts 2024.* >/a [b] {c,d}?";
const JUNK = [".DS_Store", ".git/HEAD", "node_modules/left-pad/task.md"];
const fromWindows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;

/** Scripted: it delivers the names of the files that it was given, and as a judge looks for one. */
const AGENT = `#!/bin/sh
case $HARNESS2_ROLE in
  solver) find input harness -type f | LC_ALL=C sort > "output/résumé *.txt"; echo "$GREETING" ;;
  selector) echo "<choice>$(basename "$(ls context/candidates/*.md | tail -n 1)" .md)</choice>" ;;
  reflector) echo NO_ENTRY ;;
  judge) grep -q "$(tail -c 8 context/criterion.md)" context/output.md && echo "<verdict>pass</verdict>" || echo "<verdict>fail</verdict>" ;;
  *) echo "Check twice." >> context/harness/memory.md ;;
esac
`;

const FILES = {
  ".env": fromWindows("GREETING=grüß dich\n"),
  "harness2.yaml": fromWindows(
    "tasks: mes tâches.d\nharness: harnais [1]\nagents:\n  solver:\n    command: [sh, ./mon agent.sh]\n    env: [GREETING]\n",
  ),
  "mon agent.sh": AGENT,
  "harnais [1]/system.md": fromWindows("Work carefully.\n"),
  [`mes tâches.d/${TASK}/Task.MD`]: fromWindows("List your files.\n"),
  [`mes tâches.d/${TASK}/input/año *.1/-n [1].csv`]: "1\n",
  [`mes tâches.d/${TASK}/grading/rubric.yaml`]: fromWindows(
    "criteria:\n  - text: It names system.md\n    weight: 3\n  - It names DS_Store\n",
  ),
};

test("a project with awkward names and junk, reached through a link, runs, is judged, moves and replays", async () => {
  const outer = await newProject({ tasks: [] });
  for (const [path, content] of Object.entries(FILES)) outer.write(join(PROJECT, path), content);
  for (const folder of ["", "mes tâches.d", `mes tâches.d/${TASK}`, `mes tâches.d/${TASK}/input`]) {
    for (const junk of JUNK) outer.write(join(PROJECT, folder, junk), "\0junk");
  }
  // A harness's node_modules is refused by name instead: its scripts would miss it.
  for (const junk of JUNK.slice(0, 2)) outer.write(join(PROJECT, "harnais [1]", junk), "\0junk");
  const cwd = join(scratch(), "lien é.*");
  symlinkSync(outer.path(PROJECT), cwd);
  const TMPDIR = join(scratch(), "tmp é [*]");
  symlinkSync(scratch("é [x] *"), TMPDIR);
  const environment = { ...outer.environment(), TMPDIR };

  const [summary, judged] = await outer.using(
    async (client) => {
      const results = [await client.run({}), await client.judge({})];
      await client.export(join(cwd, "copie *.1.tar"));
      return results;
    },
    { cwd, environment },
  );
  assert.equal(
    judged.tasks.map(({ id, arms }) => [id, arms.parallel.score]),
    [[TASK, 0.75]],
  );
  const live = filesIn(join(cwd, "runs", summary.run));
  assert.match(live[`tasks/${TASK}/parallel/output/résumé *.txt`], /system\.md\ninput\/año \*\.1\/-n \[1\]\.csv\n$/);
  assert.not.match(JSON.stringify(live), /junk|left-pad|\.git\/|\\r/);

  await outer.using(
    async (client) => {
      await client.import(join(cwd, "copie *.1.tar"));
      await client.replay({ out: "à nouveau [2]" });
    },
    { environment },
  );
  assert.equal(filesIn(outer.path("à nouveau [2]")), live);
});

test.run();
