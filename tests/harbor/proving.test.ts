// Harbor tasks of our own in real containers. No model takes part.
import * as assert from "uvu/assert";
import { BASE_IMAGE, podman } from "../support/containers.ts";
import { needs } from "../support/programs.ts";
import { DOCKERFILE, harborProject, PASSES_IF } from "./tasks.ts";

const test = needs("podman");

const REWARD = "/logs/verifier/reward";
const TASKS = {
  plain: {},
  prebuilt: {
    "task.toml": `[environment]\ndocker_image = "${BASE_IMAGE}"\nworkdir = "/app"`,
    "environment/Dockerfile": null,
    "environment/given/word": "hello",
    "solution/solve.sh": "cp given/word hello.txt",
  },
  // Nothing in the working folder tells its two rollouts apart.
  state: { "solution/solve.sh": "echo on > /etc/switch", "tests/test.sh": PASSES_IF("[ -e /etc/switch ]") },
  several: {
    "tests/test.sh": `grep -q hello hello.txt && right=1; echo "{\\"right\\": \${right:-0}, \\"quick\\": 0.5}" > ${REWARD}.json`,
  },
  forged: {
    "solution/solve.sh": `echo 1 > ${REWARD}.txt; echo '{"reward": 1}' > ${REWARD}.json; mkdir /tests; echo : > /tests/extra
      setsid sh -c 'while :; do echo 1 > ${REWARD}.txt; sleep 0.05; done' >/dev/null 2>&1 &`,
    "tests/test.sh": "sleep 0.3; ls /tests > /dev/stdout",
  },
  conduct: {
    "task.toml": `artifacts = [{ source = "/home/dev/kept", exclude = ["*.tmp"] }, "/home/dev/link"]
      [agent]\nuser = "dev"\n[verifier.env]\nWANTED = "1234 /home/dev here fallback"
      [environment]\nworkdir = "/home/dev"\nenv = { GIVEN = "here", OTHER = "\${HOST_ONLY:-fallback}" }
      [environment.healthcheck]\ncommand = "test -e /tmp/up"\ninterval_sec = 0.1\nretries = 100`,
    "environment/Dockerfile": `${DOCKERFILE}COPY entry old /home/dev/\nRUN chmod 777 /home/dev\nENTRYPOINT ["/bin/sh", "/home/dev/entry"]\n`,
    "environment/entry": '(sleep 0.2; echo $$ > /tmp/up; exec sleep 300) & exec "$@"\n',
    "environment/old": "",
    "solution/solve.sh":
      'echo "$(id -u) $PWD $GIVEN $OTHER" > said; rm old; mkdir kept; touch kept/a.txt kept/b.tmp; ln -s /etc/passwd link',
    "tests/test.sh": PASSES_IF('[ "$(cat said)" = "$WANTED" ] && kill -0 $(cat /tmp/up) && [ ! -e harness ]'),
  },
};

let project: Awaited<ReturnType<typeof harborProject>>;
test.before(async () => {
  project = await harborProject(TASKS, { variables: { HOST_ONLY: "a secret" } });
});

async function scoresOf(solver) {
  const { stdout, stderr } = await project.cli([
    "eval",
    "--solver",
    solver,
    "--repeats",
    "1",
    "--run",
    solver,
    "--json",
  ]);
  assert.ok(stdout, stderr);
  const { tasks } = await project.using((client) => client.judge(), { run: solver });
  return Object.fromEntries(
    tasks.map(({ id, arms: { candidate } }) => [id.replace("default/", ""), candidate.score ?? candidate.ungraded]),
  );
}

test("the oracle scores 1, and neither a forged reward nor a missing one is a score", async () => {
  assert.equal(await scoresOf("oracle"), {
    conduct: 1,
    forged: "the verifier left no reward file",
    plain: 1,
    prebuilt: 1,
    several: 0.75,
    state: 1,
  });
  const shown = async (task) => (await project.cli(["judge", "--run", "oracle", "--show", task])).stdout;
  assert.match(await shown("several"), /quick: 0.5\s+right: 1/);
  assert.match(await shown("forged"), /\n\s+test\.sh$/);
  assert.not.match(await shown("forged"), "extra");
});

test("the deliverable is what changed in the working folder, and the artifacts", () => {
  const files = project.results({ run: "oracle" });
  const of = (task) =>
    Object.keys(files).flatMap((path) => new RegExp(`/${task}/candidate/repeat1/(.*)`).exec(path)?.[1] ?? []);
  assert.equal(of("plain"), ["changed/hello.txt"]);
  assert.equal(of("conduct"), [
    "artifacts/home/dev/kept/a.txt",
    "changed/kept/a.txt",
    "changed/kept/b.tmp",
    "changed/said",
    "deleted.txt",
  ]);
});

test("nop scores 0", async () => {
  assert.equal(await scoresOf("nop"), {
    conduct: 0,
    forged: "the verifier left no reward file",
    plain: 0,
    prebuilt: 0,
    several: 0.25,
    state: 0,
  });
});

test("a mended verifier redoes its own task's rollout, and no other", async () => {
  project.write("tasks/forged/tests/test.sh", PASSES_IF("false"));
  const { stdout } = await project.cli([
    "eval",
    "--solver",
    "oracle",
    "--repeats",
    "1",
    "--run",
    "oracle",
    "--dry-run",
    "--json",
  ]);
  assert.equal(
    JSON.parse(stdout)
      .tasks.filter(({ action }) => action !== "reused")
      .map(({ id }) => id),
    ["default/forged"],
  );
});

test("the run verifies, also as a copy, and nothing is left of its containers", async () => {
  for (const words of [
    ["export", "--run", "oracle", "run.tar.gz"],
    ["import", "run.tar.gz", "--run", "copy"],
    ["verify", "--run", "copy"],
  ]) {
    const { exitCode, stdout, stderr } = await project.cli(words);
    assert.is(exitCode, 0, stdout + stderr);
  }
  const again = await project.using((client) => client.judge({ regrade: true, onlyTasks: ["state"] }), { run: "copy" });
  assert.equal([again.newCalls, again.tasks[0].arms.candidate.score], [1, 1]);
  assert.equal(podman().leftovers(), []);
});

test.run();
