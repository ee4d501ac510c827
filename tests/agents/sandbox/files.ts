// What every sandbox that confines promises of files.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import * as assert from "uvu/assert";
import { missingForSandbox } from "../../../services/agents/sandbox/missing.ts";
import { keepPrivate } from "../../../services/agents/sandbox/private-paths.ts";
import { compiledProgram } from "../../support/programs.ts";
import { useTools } from "../builtin-calls.ts";
import { plant, scriptIn, within } from "./planted.ts";

export function testFiles(test, place) {
  const sandboxed = scriptIn(place);

  for (const role of ["solver", "proposer"]) {
    test(`a ${role} sees no home, variable, sibling, parent instructions or git history of the host`, async () => {
      const home = plant({ "notes.txt": "MARK-home\n" });
      const sibling = sandboxed("", { files: { "answer.txt": "MARK-sibling\n" } });
      const script = `cat ${home}/notes.txt ${sibling.at("answer.txt")} ../AGENTS.md; git log --format=%s; env; echo end`;
      const marksWith = async (settings) => {
        const { run, at } = sandboxed(script, {
          role,
          settings,
          environment: { HOME: home, K: "MARK-key" },
        });
        const cwd = plant({ "AGENTS.md": "MARK-parent\n" }, at(".."));
        const commit =
          "git init -q && git -c user.name=t -c user.email=t@example.com commit -qm MARK-git --allow-empty";
        await execa("sh", ["-c", commit], { cwd, env: { PATH: process.env.PATH }, extendEnv: false });
        const { reply } = await run();
        assert.match(reply, /end\n$/);
        return reply.match(/MARK-\w+/g);
      };
      assert.equal(await marksWith({ sandbox: "none" }), ["MARK-home", "MARK-sibling", "MARK-parent", "MARK-git"]);
      assert.is(await marksWith({}), null);
    });
  }

  test("a call writes to its own folders alone, and leaves nothing for the next", async () => {
    const data = plant({ "table.csv": "1,2\n" });
    const name = `left-by-${process.pid}`;
    const script = `ls /tmp/${name} ~/${name}; cat ${data}/table.csv; cd ..
    for place in workspace home tmp files ${data} /tmp; do touch $place/${name} && echo $place; done`;
    for (const _ of [1, 2]) {
      const { reply, at } = await sandboxed(script, { settings: { mounts: [data] } }).run();
      assert.is(reply, "1,2\nworkspace\nhome\ntmp\n/tmp\n");
      assert.ok(existsSync(at(name)));
    }
    assert.not.ok(existsSync(`/tmp/${name}`));
  });

  test("a mount under ~/ is in the private home too, less what is private inside it", async () => {
    const home = plant({
      ".tool/auth é.json": "signed in\n",
      ".tool/history": "MARK",
      "work/a": "a\n",
      "work/p/b": "MARK",
    });
    keepPrivate([join(home, "work/p")]);
    const script = `cat ~/.tool/* ${home}/.tool/* ~/work/a ~/work/p/b ${home}/work/p/b; echo changed > ~/work/a`;
    const settings = { mounts: ["~/.tool/auth é.json", "~/work"] };
    const { reply } = await sandboxed(script, { settings, environment: { HOME: home } }).run();
    assert.is(reply, "signed in\nsigned in\na\n");
    assert.is(readFileSync(join(home, "work/a"), "utf8"), "a\n");
  });

  test("a link where a mount belongs stops the start", async () => {
    const [home, elsewhere] = [plant({ ".tool/auth.json": "{}" }), plant({})];
    const { call, run } = sandboxed(":", { settings: { mounts: ["~/.tool/auth.json"] }, environment: { HOME: home } });
    plant({ ".tool": `-> ${elsewhere}` }, call.folders.home);
    assert.match((await run()).ending.message, "has become a link");
    assert.equal(readdirSync(elsewhere), []);
  });

  test("a mount that is absent or private is named before any call", async () => {
    const mounts = ["~/there", "~/absent", "~/"];
    const problems = await missingForSandbox(
      { ...place.settings, mounts },
      { PATH: process.env.PATH, ...place.environment, HOME: plant({ there: "" }) },
    );
    assert.match(problems.join("\n"), /^"~\/absent" .* does not exist.*\n"~\/" .* is kept from agents.*$/);
  });

  test("links made by the shell do not lead the file tools outside", async () => {
    const outside = plant({ "secret.txt": "MARK" });
    const command = `ln -s ${outside} dir; ln -s ${outside}/secret.txt file; ln -s ${outside}/new gone`;
    const refused = [
      ...["file", "dir/secret.txt"].map((path) => ["read", { path }]),
      ...["file", "dir/new", "gone", "gone/deeper"].map((path) => ["write", { path, content: "x" }]),
      ["edit", { path: "file", old: "M", new: "x" }],
      ["list", { path: "dir" }],
      ["search", { pattern: "M", path: "dir" }],
    ];
    const { uses } = await useTools([["bash", { command }], ...refused], within(place));
    assert.equal(
      uses.map(({ failed }) => Boolean(failed)),
      [false, ...refused.map(() => true)],
    );
    assert.equal([readdirSync(outside), readFileSync(join(outside, "secret.txt"), "utf8")], [["secret.txt"], "MARK"]);
  });

  test("a file that the worker was started with is not open inside", async () => {
    const [held, folder] = [join(plant({ held: "MARK" }), "held"), plant({})];
    const worker = [process.execPath, compiledProgram("agents/parent"), "cat /dev/fd/200 > seen", folder];
    await execa("bash", ["-c", 'exec "$@" 200<"$0"', held, ...worker, JSON.stringify(place)]);
    assert.is(readFileSync(join(folder, "seen"), "utf8"), "");
  });
}
