import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { workersDisk } from "../../services/agents/builtin/disk.ts";
import { files as containersFiles } from "../../services/agents/container/inside/files.ts";
import { useTools } from "./builtin-calls.ts";
import { prepareCall } from "./calls.ts";

const READING = ["list", "read", "search"];
const EDITING = [...READING, "write", "edit", "remove"];
const OFFERS = { proposer: EDITING, composer: EDITING, selector: READING, reflector: READING };

for (const [role, tools] of Object.entries(OFFERS)) {
  test(`a ${role} has file tools only, and the harness that it reads does not apply to it`, async () => {
    const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: "touch ran" }] }] };
    const files = { "context/harness/system.md": "MARK", "context/harness/hooks.json": JSON.stringify(hooks) };
    const { requests, uses, at } = await useTools([["bash", { command: "touch ran" }], ["list"]], { role, files });
    assert.equal(requests[0].tools, tools);
    assert.not.match(requests[0].raw, "MARK");
    assert.equal([uses[0].failed, uses[1].failed, existsSync(at("ran"))], [true, false, false]);
  });
}

test("nothing outside the workspace is read, by any path or link", async () => {
  const calls = [];
  for (const path of ["../home/note", "context/../../home/note", "context/file-link", "context/folder-link/note"]) {
    calls.push(["read", { path }], ["search", { pattern: ".", path }], ["list", { path }]);
  }
  const { uses, requests } = await useTools([...calls, ["search", { pattern: "." }]], {
    role: "selector",
    files: { "../home/note": "PRIVATE", "context/task.md": "public" },
    before({ at }) {
      symlinkSync(at("../home/note"), at("context/file-link"));
      symlinkSync(at("../home"), at("context/folder-link"));
    },
  });
  assert.is(uses.pop().output, "context/task.md:1: public");
  assert.equal(
    uses.map(({ output }) => output.endsWith("is outside the workspace.")),
    calls.map(() => true),
  );
  assert.not.match(requests.at(-1).raw, "PRIVATE");
});

test("a proposer changes nothing outside context/harness", async () => {
  const paths = [
    "context/task.md",
    "context/harness/../task.md",
    "context/harness-2/a",
    "../home/a",
    "context/harness/up/task.md",
  ];
  const calls = [
    ...paths.flatMap((path) => [
      ["write", { path, content: "x" }],
      ["edit", { path, old: "task", new: "x" }],
      ["remove", { path }],
    ]),
    ["write", { path: "context/harness/dangling", content: "x" }],
    ["write", { path: "context/harness/dangling/a", content: "x" }],
    ["remove", { path: "context/harness" }],
  ];
  const { uses, read, at } = await useTools(calls, {
    role: "proposer",
    files: { "context/task.md": "task", "context/harness/system.md": "old" },
    before({ at }) {
      symlinkSync("..", at("context/harness/up"));
      symlinkSync(at("../home/new"), at("context/harness/dangling"));
    },
  });
  assert.equal(
    uses.map(({ failed }) => failed),
    calls.map(() => true),
  );
  assert.equal(
    [read("context/task.md"), readdirSync(at("context")), readdirSync(at("../home"))],
    ["task", ["harness", "task.md"], []],
  );
});

test("a composer writes, edits and removes inside context/harness, and CRLF survives", async () => {
  const { uses, read, at } = await useTools(
    [
      ["write", { path: "context/harness/skills/é a/SKILL.md", content: "new" }],
      ["edit", { path: "context/harness/system.md", old: "a\nb", new: "$&\nc" }],
      ["edit", { path: "context/harness/system.md", old: "\n", new: "" }],
      ["remove", { path: "context/harness/memory.md" }],
    ],
    { role: "composer", files: { "context/harness/system.md": "a\r\nb\r\n", "context/harness/memory.md": "m" } },
  );
  assert.equal(
    [read("context/harness/skills/é a/SKILL.md"), read("context/harness/system.md")],
    ["new", "$&\r\nc\r\n"],
  );
  assert.match(uses[2].output, "occurs 2 times");
  assert.not.ok(existsSync(at("context/harness/memory.md")));
});

test("the pages of a file add up to the file, with or without line breaks", async () => {
  for (const text of ["naïve 🙂 line\n".repeat(6_000), "é🙂x".repeat(15_000)]) {
    const calls = [1, 2, 3, 4].map((page) => ["read", { path: "input/a", page }]);
    const { uses } = await useTools(calls, { files: { "input/a": text } });
    assert.match(uses.pop().output, "ends at page 3");
    assert.ok(uses.map(({ output }) => output.replace(/\n\[Page \d of 3\.\]$/, "")).join("") === text);
  }
});

test("a search gives the line and page, and says when it stopped early", async () => {
  const { uses } = await useTools(
    [
      ["search", { pattern: "needle$" }],
      ["search", { pattern: "hay" }],
    ],
    {
      files: { "input/a": `${"hay\r\n".repeat(10_000)}Needle\r\n` },
    },
  );
  assert.is(uses[0].output, "input/a:10001 (page 2): Needle");
  assert.match(uses[1].output, "Stopped early");
});

test("odd files and patterns get a message that names the cause", async () => {
  const cases = [
    [["read", { path: "input/binary" }], "not UTF-8 text"],
    [["read", { path: "input/latin" }], "Bytes that are not UTF-8"],
    [["read", { path: "input" }], "is a folder"],
    [["read", { path: "input/none" }], "no such file or directory, open 'input/none'"],
    [["search", { pattern: "(" }], "Invalid regular expression"],
    [["search", { pattern: "(a+)+b" }], "takes too long"],
  ];
  const files = {
    "input/binary": Buffer.from([1, 0]),
    "input/latin": Buffer.from("café", "latin1"),
    "input/as": "a".repeat(60),
  };
  const { uses } = await useTools(
    cases.map(([call]) => call),
    { files },
  );
  for (const [index, [, cause]] of cases.entries()) assert.match(uses[index].output, cause);
});

const MODES_AFTER_WRITING = { "old.py": 0o644, "old.sh": 0o700, "new.sh": 0o755, "new.rs": 0o644 };
const TEXTS = {
  "old.py": "#!/bin/python\n",
  "old.sh": "#!/bin/sh\n",
  "new.sh": "#!/bin/sh\n",
  "new.rs": "#![no_std]\n",
};

for (const [where, write] of Object.entries({
  "on the worker": (path, text) => workersDisk.write(path, text, path),
  "in a container": (path, text) => containersFiles.write({ path, text, user: { uid: 0, gid: 0, home: "/" } }),
})) {
  test(`${where} a new script is executable, and a file that is changed keeps its mode`, async () => {
    const { at } = prepareCall({ files: { "old.py": TEXTS["old.py"], "old.sh": TEXTS["old.sh"] } });
    for (const name of ["old.py", "old.sh"]) chmodSync(at(name), MODES_AFTER_WRITING[name]);
    for (const [name, text] of Object.entries(TEXTS)) await write(at(name), text.trim());
    for (const [name, mode] of Object.entries(MODES_AFTER_WRITING))
      assert.equal(
        [statSync(at(name)).mode & 0o111, readFileSync(at(name), "utf8")],
        [mode & 0o111, TEXTS[name].trim()],
        name,
      );
  });
}

test.run();
