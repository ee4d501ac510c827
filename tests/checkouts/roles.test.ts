import { appendFileSync, existsSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { following } from "../../services/base/signals.ts";
import { needs } from "../support/programs.ts";
import { newProject } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { filesIn } from "../support/scripted-agent.ts";
import { calculator } from "./repositories.ts";

const test = needs("git");

async function projectAt(repository, commits) {
  const rows = commits.map((commit, index) => JSON.stringify({ id: `t${index}`, request: "Mend it.", commit }));
  const settings = { tasks: "tasks.jsonl", repo: { path: repository.top, check: "sh test/all.sh" }, concurrency: 1 };
  return newProject({ tasks: [], settings, files: { "tasks.jsonl": rows.join("\n") } });
}

function solve({ workspace, label }) {
  writeFileSync(join(workspace, "add.sh"), `echo $(($1 + $2)) # ${label}\n`);
  return { reply: "Mended.\n" };
}

test("the other roles read the patch and their own commit's source, which is one copy while nobody changes it", async () => {
  const repository = calculator({ "AGENTS.md": "The commit's own.\n" });
  const project = await projectAt(repository, [repository.broken, repository.fixed]);
  const seen = [];
  project.agent.script = (call) => {
    if (call.role === "solver") return solve(call);
    const source = join(call.workspace, "context/source");
    const { ino, ctimeMs } = statSync(join(source, "package.json"));
    seen.push({
      ...call,
      copy: `${ino} ${ctimeMs}`,
      source: filesIn(source),
      context: filesIn(join(call.workspace, "context")),
    });
  };
  const summary = await project.run({ k: 2 });
  assert.equal(
    summary.tasks.map(({ status }) => status),
    ["ok", "ok"],
  );
  assert.equal([...new Set(seen.map(({ role }) => role))], ["proposer", "composer", "selector", "reflector"]);
  assert.is(new Set(seen.map(({ copy }) => copy)).size, 1);
  for (const { task, role, source, context, prompt } of seen) {
    const isFixed = task === "default/t1";
    assert.equal(
      [source["add.sh"].includes("FUTURE"), "test/sum.test.sh" in source, "AGENTS.md" in source],
      [isFixed, isFixed, false],
    );
    assert.match(
      context[role === "selector" ? "candidates/A.md" : "deliverables/base1/changes.patch"],
      "+echo $(($1 + $2))",
    );
    assert.match(prompt, "`context/source/`: the repository before any change");
  }
  assert.equal(
    Object.keys(project.results(summary)).filter((path) => path.includes("t0/parallel/output")),
    ["tasks/default/t0/parallel/output/changes.patch", "tasks/default/t0/parallel/output/reply.md"],
  );
  await project.run({ k: 2 });
  assert.equal(project.calls, []);
});

test("a lent source follows removed files, and never gains a later commit's harness", async () => {
  const repository = calculator({ "AGENTS.md": "The first.\n" });
  const commits = [
    repository.fixed,
    repository.commit({ "test/sum.test.sh": null, "new.sh": "true\n" }),
    repository.commit({ "AGENTS.md": "The second.\n", "new.sh": null }),
    repository.commit({ "harness/system.md": "The third.\n", "harness/memory.md": "Also.\n" }),
  ];
  const project = await projectAt(repository, commits);
  const sources = {};
  project.agent.script = (call) => {
    if (call.role === "solver") return solve(call);
    sources[call.task] = Object.keys(filesIn(join(call.workspace, "context/source"))).sort();
  };
  await project.run();
  const always = [".gitignore", "add.sh", "package.json", "test/all.sh", "test/zero.test.sh"];
  assert.equal(
    Object.values(sources),
    [["test/sum.test.sh"], ["new.sh"], [], []].map((own) => [...always, ...own].sort()),
  );
});

test("what one call does to the source, no other sees, on a worker that has no repository of its own", async () => {
  const repository = calculator();
  const project = await projectAt(repository, [repository.broken]);
  const elsewhere = scratch();
  const damage = [
    (source) => appendFileSync(join(source, "add.sh"), "spoilt"),
    (source) => writeFileSync(join(source, "test/new"), "spoilt"),
    (source) => {
      rmSync(source, { recursive: true });
      symlinkSync(elsewhere, source);
    },
  ];
  const sources = [];
  project.agent.script = (call) => {
    // The launch has stored all that it needs by now.
    rmSync(repository.path(".git"), { recursive: true, force: true });
    if (call.role === "solver") return solve(call);
    sources.push(filesIn(join(call.workspace, "context/source")));
    damage.shift()?.(join(call.workspace, "context/source"));
  };
  const done = following();
  const working = project.using((client) => client.work({ concurrency: 1, abort: done.signal }));
  const summary = await project.run({ concurrency: 0 }).finally(() => done.abort());
  await working;
  assert.equal([summary.tasks[0].status, sources.length, existsSync(elsewhere)], ["ok", 4, true]);
  assert.equal(sources, Array(4).fill(sources[0]));
  assert.is(sources[0]["add.sh"], "echo $(($1 - $2))\n");
});

test.run();
