// The projects that the walk-throughs are followed in, and the scripted model that works in them.
import { newRepository } from "../checkouts/repositories.ts";
import type { ModelRequest, ModelStep } from "../support/model-server.ts";
import { writeLab } from "../tasks/benchmarks/fixtures.ts";

const RULE = "Add every new conversion to index.txt, or the command will not find it.";
/** Fewer than the three tasks of the race's final, which must hold one that the rule helps. */
const MENDED = { "feet-inches": 12, "yards-feet": 3 };
const ADDED = {
  "days-hours": 24,
  "weeks-days": 7,
  "hours-minutes": 60,
  "pounds-ounces": 16,
  "miles-yards": 1760,
  "gallons-quarts": 4,
  "metres-centimetres": 100,
  "years-months": 12,
};

/** A converter with ten commits to mine. Eight need a line in index.txt, which its AGENTS.md does not mention. */
export function unitsRepository(): string {
  const index = Object.keys(MENDED);
  const indexFile = () => ({ "index.txt": `${index.join("\n")}\n` });
  const repository = newRepository({
    "AGENTS.md": "# Units\n\nEach file in factors/ holds one conversion's factor.\n",
    Makefile: '.PHONY: test\ntest:\n\tfor test in test/*.sh; do sh "$$test" || exit 1; done\n',
    "convert.sh": 'grep -qx "$1" index.txt && echo $(($2 * $(cat "factors/$1")))\n',
    "test/unknown.sh": "! sh convert.sh unknown 1\n",
    ...Object.fromEntries(index.map((name) => [`factors/${name}`, "1\n"])),
    ...indexFile(),
  });
  for (const [name, factor] of Object.entries({ ...MENDED, ...ADDED })) {
    if (name in ADDED) index.push(name);
    const test = `[ "$(sh convert.sh ${name} 1)" = ${factor} ]\n`;
    repository.commit(
      { [`factors/${name}`]: `${factor}\n`, [`test/${name}.sh`]: test, ...indexFile() },
      `${name in ADDED ? "Add" : "Mend"} the conversion ${name}: its factor is ${factor}`,
    );
  }
  repository.git("branch", "-m", "main");
  repository.git("config", "user.name", "Test");
  repository.git("config", "user.email", "test@localhost");
  return repository.top;
}

/** The solver forgets the index unless its harness has the rule, and every editor writes that rule. */
export function playUnits({ system, prompt, tools, toolResults }: ModelRequest): ModelStep {
  const [, verb, name, factor] = /(Add|Mend) the conversion (\S+): its factor is (\d+)/.exec(prompt) ?? [];
  if (tools.includes("bash")) {
    const listing = verb === "Add" && system.includes(RULE) ? `; echo ${name} >> index.txt` : "";
    const command = `echo ${factor} > factors/${name}${listing}`;
    return toolResults.length === 0 ? { tool: "bash", args: { command } } : { text: "Done." };
  }
  if (tools.includes("write")) {
    const args = { path: "context/harness/memory.md", content: `${RULE}\n` };
    return toolResults.length === 0 ? { tool: "write", args } : { text: `<notes>- memory.md: ${RULE}</notes>` };
  }
  if (!prompt.startsWith("# Triage")) return { text: "NO_ENTRY" };
  if (toolResults.length === 0) return { tool: "read", args: { path: "context/task.md" } };
  return {
    text: `<why>Read.</why><choice>A</choice><refine>${toolResults[0].includes("Add") ? "yes" : "no"}</refine>`,
  };
}

/** The flags that make `setup lab` fetch two invented tasks from a local repository, and install nothing. */
export function standInForLab(): string[] {
  const repository = newRepository();
  writeLab(repository.top, { ids: ["tax/late-filing", "tax/audit-letter"] });
  return ["--from", repository.top, "--revision", repository.commit({}), "--no-toolkit"];
}
