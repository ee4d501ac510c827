// Prints what a rollout in a task's container takes, and a bare `podman run` of the same image, solution and verifier.
import { harborProject } from "../harbor/tasks.ts";
import { podman } from "../support/containers.ts";

const ROLLOUTS = 10;
const samples = Number(process.argv[2]);

const project = await harborProject({ greet: { "solution/solve.sh": "#!/bin/bash\necho hello > hello.txt\n" } });

async function evaluate(repeats: number) {
  const flags = ["--solver", "oracle", "--repeats", `${repeats}`, "--concurrency", "1", "--fresh", "--json"];
  return JSON.parse((await project.cli(["eval", ...flags], { reject: true })).stdout);
}

function bareMs(image: string): number {
  const volumes = ["tests", "solution"].flatMap((part) => [
    "--volume",
    `${project.path("tasks/greet", part)}:/${part}:ro`,
  ]);
  const script = "bash /solution/solve.sh; mkdir -p /logs/verifier; bash /tests/test.sh; cat /logs/verifier/reward.txt";
  const start = performance.now();
  for (let rollout = 0; rollout < ROLLOUTS; rollout++) {
    const reward = podman().ask("run", "--rm", "--network", "none", ...volumes, image, "sh", "-c", script);
    if (reward !== "1") throw new Error(`the bare run scored ${reward}`);
  }
  return (performance.now() - start) / ROLLOUTS;
}

// This builds the image.
await evaluate(1);
const image = podman().ask("images", "--quiet", "localhost/harness2");
const times = { ours: [], bare: [] };
for (let sample = 0; sample < samples; sample++) {
  // The first half warms the code.
  const [{ score }] = (await evaluate(2 * ROLLOUTS)).arms;
  if (score !== 1) throw new Error(`the oracle scored ${score}`);
  const timesOf = async (type) => (await project.events({ type })).map(({ time }) => new Date(time).getTime());
  const [claims, reports] = [await timesOf("call.claimed"), await timesOf("call.reported")];
  times.ours.push((reports.at(-1) - claims.at(-ROLLOUTS)) / ROLLOUTS);
  times.bare.push(bareMs(image));
}
console.log(JSON.stringify(times));
process.exit();
