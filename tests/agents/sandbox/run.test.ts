import * as assert from "uvu/assert";
import { fixFor } from "../../../services/agents/sandbox/fixes.ts";
import { allowsHost, parseHostRule } from "../../../services/agents/sandbox/hosts.ts";
import { needs } from "../../support/programs.ts";
import { newProject } from "../../support/project.ts";
import { plant } from "./planted.ts";

const test = needs("bwrap");

test("mounts start at the settings, and show no grading files or keys", async () => {
  const project = await newProject({
    files: { "tasks/tax/a/grading/notes.txt": "MARK", ".env": "K=MARK", "data/a.txt": "shown" },
  });
  project.write(
    "look.sh",
    `grep -rqs 'MAR[K]' ${project.directory} && exit 1; grep shown ${project.path("data/a.txt")}`,
  );
  const solver = { command: ["sh", "./look.sh"], mounts: ["data", "tasks/tax"] };
  project.configure({ sandbox: "auto", deliverable: "reply", agents: { solver } });
  const { exitCode, stdout, stderr } = await project.cli(["check", "--live"]);
  assert.is(exitCode, 0, stdout + stderr);
  assert.match(stdout, /solver.*in a sandbox; it answered/);
});

test("where no sandbox can be had, run stops with one line that names the way on", async () => {
  const project = await newProject({ settings: { sandbox: "auto" } });
  const broken = plant({ bwrap: "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1\n" });
  const env = { ...project.environment(), PATH: `${broken}:${process.env.PATH}` };
  const { exitCode, stderr } = await project.cli(["run"], { env });
  assert.is.not(exitCode, 0);
  assert.match(stderr, /^.*bwrap: no namespaces.*--sandbox none.*$/);
  assert.equal(project.agent.calls, []);
});

test("each known cause of that has its own fix", () => {
  const apparmor = { "/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1" };
  const unpermitted = "bwrap: No permissions to create new namespace";
  for (const [said, files, fix] of [
    [
      "bwrap: setting up uid map: Permission denied",
      apparmor,
      "apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict",
    ],
    ["bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", apparmor, "Ubuntu 24.04"],
    [unpermitted, { ...apparmor, "/.dockerenv": "" }, "--security-opt seccomp=unconfined"],
    [unpermitted, { "/proc/sys/kernel/unprivileged_userns_clone": "0" }, "unprivileged_userns_clone=1"],
    ["bwrap: Creating new namespace failed", { "/proc/sys/user/max_user_namespaces": "0" }, "max_user_namespaces="],
    ["bwrap: Can't mount proc on /newroot/proc: Operation not permitted", {}, "ProtectKernelTunables"],
    ["bwrap: Unknown option --as-pid-1", apparmor, "a newer bubblewrap"],
    [unpermitted, {}, "allow user namespaces"],
  ]) {
    assert.match(
      fixFor(said, (path) => files[path]),
      fix,
    );
  }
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
