import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { needs } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";
import { calculator, FIX, newRepository, projectFor, scoresOf } from "./repositories.ts";

const test = needs("git", "bwrap");

const LINES = Array.from({ length: 40 }, (_, index) => `line ${index}\n`).join("");

/** Every file of a folder with its size and times, so that any write shows. */
const stateOf = (folder) => execFileSync("find", [folder, "-printf", "%p %s %T@ %C@\\n"], { encoding: "utf8" });

test("a solver starts in a clean checkout with history, modes, links and submodules, and its patch has all that it did", async () => {
  const library = newRepository({ "lib.txt": "old library\n" });
  const repository = newRepository({
    ...{
      "run.sh": "#!/bin/sh\necho ran\n",
      "long.txt": LINES,
      "gone.txt": "gone\n",
      "plain.sh": "echo\n",
      "same.txt": "aaaa\n",
    },
    ...{
      ".gitignore": "*.log\n",
      "CLAUDE.md": "The commit's own.\n",
      "harness/system.md": "Its own.\n",
      "harness/memory.md": "Its own.\n",
      "output/kept.txt": "kept\n",
      "turns/into.txt": "a file\n",
    },
  });
  symlinkSync("run.sh", repository.path("link"));
  repository.git("submodule", "add", "-q", library.top, "vendor/library");
  repository.commit({}, "Add a library");
  repository.write({ ".env": "KEY=untracked\n", "long.txt": "uncommitted\n" });
  const request = `
    ./link; cat vendor/library/lib.txt; ls -A | xargs; head -1 long.txt; git log --format=%s | xargs; echo "status: $(git status --porcelain)"
    cat "$HARNESS2_HARNESS/system.md" | wc -l; ls harness
    git mv long.txt 'renamed é.txt'; git rm -q gone.txt; git commit -qm 'Half of it' && echo committed
    echo bbbb > same.txt; chmod +x plain.sh; printf '\\000\\377' > data.bin; ln -s same.txt new-link; echo new library > vendor/library/lib.txt
    rm -r turns; echo a file > turns; git init -q inner; echo inner > inner/file.txt; mkfifo pipe
    echo x > debug.log; mkdir __pycache__; echo x > __pycache__/a.pyc; echo mine > CLAUDE.md; mkdir .claude; echo {} > .claude/settings.local.json`;
  const project = projectFor(
    repository,
    [
      { id: "all", request },
      { id: "nothing", request: "echo Done; touch same.txt" },
    ],
    { repo: { check: "true" } },
  );
  const before = stateOf(repository.top);
  const result = await project.eval();
  assert.is(stateOf(repository.top), before);
  assert.match(project.notices.join("\n"), /uncommitted changes: long\.txt, \.env\./);
  assert.equal(project.reply("all").split("\n"), [
    ...[
      "ran",
      "old library",
      ".git .gitignore .gitmodules gone.txt harness link long.txt output plain.sh run.sh same.txt turns vendor",
    ],
    ...["line 0", "Add a library Begin", "status: ", "3", "system.md", "committed", ""],
  ]);
  assert.equal(scoresOf(result), { all: 1, nothing: 0 });
  assert.equal([project.kept("nothing", "output/changes.patch"), project.reply("nothing")], [undefined, "Done\n"]);

  const patch = join(scratch(), "changes.patch");
  writeFileSync(patch, project.kept("all", "output/changes.patch"));
  assert.match(readFileSync(patch, "utf8"), "rename from long.txt");
  repository.git("checkout", "long.txt");
  repository.git("apply", patch);
  assert.equal(
    repository
      .git("-c", "core.quotePath=false", "status", "--porcelain", "-uall")
      .split("\n")
      .map((line) => line.trim()),
    [
      ...["D gone.txt", "D long.txt", "M plain.sh", "M same.txt", "D turns/into.txt", "M vendor/library"],
      ...["?? .env", "?? data.bin", "?? inner/file.txt", "?? new-link", '?? "renamed é.txt"', "?? turns"],
    ],
  );
  assert.equal(
    [
      [...readFileSync(repository.path("data.bin"))],
      readlinkSync(repository.path("new-link")),
      lstatSync(repository.path("plain.sh")).mode & 0o100,
    ],
    [[0, 255], "same.txt", 0o100],
  );
});

test("a solver finds nothing of the future: not in git, in what setup built, in its list of tasks or around it", async () => {
  const repository = calculator({ "tasks.jsonl": '{"request":"old","rubric":"FUTURE-RUBRIC"}\n' });
  const { broken, fixed } = repository;
  repository.git("tag", "FUTURE-TAG");
  // The pattern is written so that it does not find itself.
  const search = `
    { git for-each-ref; git reflog --all; git log --all -p; git stash list; git cat-file --batch-all-objects --batch; git show ${fixed}
      grep -rs 'FUTUR[E]' . "$HOME" "$TMPDIR" .. /tmp ${repository.top}; } 2>/dev/null | grep -aco 'FUTUR[E]-'
    cat built/add.sh; git status --porcelain; git commit -qam x --allow-empty && git log -p >/dev/null && echo works; ${FIX}`;
  const rows = [
    { id: "a-later", request: search, commit: fixed },
    { id: "earlier", request: search, commit: broken, testsFrom: fixed },
  ];
  const project = projectFor(repository, rows, {
    directory: repository.top,
    repo: { setup: "mkdir built; cp add.sh built" },
  });
  assert.is(scoresOf(await project.eval()).earlier, 1);
  assert.is(project.reply("earlier"), "0\necho $(($1 - $2))\nworks\n");
  // The same search does find the fix where that is the present.
  assert.ok(Number.parseInt(project.reply("a-later"), 10) > 0);
});

test("today's copy of a program that the harness runs shows no fix, and the solver may write one", async () => {
  const hooks = ["sh add.sh", "sh scripts/asked.sh", "sh scripts/other.sh"].map((command) => ({
    type: "command",
    command,
  }));
  const repository = calculator({
    "CLAUDE.md": "Be brief.\n",
    ".claude/settings.json": JSON.stringify({ hooks: { Stop: [{ hooks }] } }),
  });
  repository.commit({ "scripts/asked.sh": "true\n", "scripts/other.sh": "true\n" });
  const request = `grep -rs 'FUTUR[E]' . "$HARNESS2_HARNESS"; ls scripts | xargs; echo mine > scripts/asked.sh`;
  const rows = [{ id: "a", request, commit: repository.broken }];
  const project = projectFor(repository, rows, { directory: repository.top, harness: "." });
  await project.eval();
  assert.is(project.reply("a"), "asked.sh other.sh\n");
  assert.equal(project.kept("a", "output/changes.patch").match(/^\+.*/gm), ["+++ b/scripts/asked.sh", "+mine"]);
});

test("in a work tree with mixed line ends, the main clone is hidden and the patch holds only what was edited", async () => {
  const repository = newRepository({ "old.txt": "a\r\n", "é x.bat": "a\n" });
  repository.write({ ".gitattributes": "*.txt text\n*.bat eol=crlf\n" });
  repository.git("add", ".gitattributes");
  repository.git("commit", "-qm", "Ask for line ends");
  const [mounted, top] = [scratch("mounted"), join(scratch(), "work tree")];
  repository.git("clone", "-q", repository.top, join(mounted, "main"));
  repository.git("-C", join(mounted, "main"), "worktree", "add", "-q", "--detach", top);
  const request = `ls -A ${mounted}/main; touch old.txt; cat *.bat; printf 'b\\r\\n' | tee -a *.bat`;
  const project = projectFor({ top }, [{ id: "a", request }], { repo: { mounts: [mounted] } });
  await project.eval();
  assert.is(project.reply("a"), "a\r\nb\r\n");
  assert.equal(project.kept("a", "output/changes.patch").match(/^[+-]\w[^\n]*/gm), ["+b"]);
});

test("no setting that a solver leaves in its repository runs when its patch is taken", async () => {
  const witness = join(scratch(), "ran");
  const request = `
    for folder in . inner; do
      git init -q $folder; git -C $folder config core.fsmonitor 'touch ${witness}'; git -C $folder config filter.own.clean 'touch ${witness}'
    done
    echo '* filter=own' > .gitattributes; echo a > inner/a; ${FIX}`;
  const project = projectFor(calculator(), [{ id: "a", request }]);
  assert.equal([scoresOf(await project.eval()), existsSync(witness)], [{ a: 1 }, false]);
});

test("setup runs once for each state of its files, and what it left works in every workspace", async () => {
  const repository = calculator();
  const { broken, fixed } = repository;
  const locked = repository.commit({ "package-lock.json": "{}" });
  const setup = `mkdir tools; printf '#!/bin/sh\\nsh %s/add.sh "$@"\\n' "$PWD" > tools/add; chmod 555 tools/add
    ln -s "$PWD/add.sh" tools/link; echo "$TOKEN" > ~/from-setup; echo spoilt > add.sh`;
  const request = `echo 'echo own $0' > add.sh; tools/add | grep -c "^own $PWD"; cat tools/link ~/from-setup; echo "$TOKEN"; git status --porcelain; echo > tools/new; ${FIX}`;
  const rows = [broken, fixed, locked].map((commit, index) => ({ id: `t${index}`, request, commit }));
  for (const sandbox of ["auto", "none"]) {
    const project = projectFor(repository, rows, {
      sandbox,
      repo: { setup, setupEnv: ["TOKEN"], check: '[ "$(tools/add 2 3)" = 5 ] && [ ! -e tools/new ]' },
    });
    project.environment.TOKEN = "given";
    assert.equal(scoresOf(await project.eval({ repeats: 2 })), { t0: 1, t1: 1, t2: 1 });
    assert.is(project.reply("t1"), "1\necho own $0\ngiven\n\n M add.sh\n");
    const setUpAt = project.notices.flatMap((line) => /^Running setup at (\w+)/.exec(line)?.[1] ?? []);
    assert.equal(setUpAt.sort(), [broken, locked].map((commit) => commit.slice(0, 12)).sort());
  }
});

test.run();
