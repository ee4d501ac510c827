import type { Practice } from "./practices.ts";

/** The files of one skill, by their path inside its folder. */
export type Skill = Map<string, string>;

/** Each skill is named after the slip that it prevents. */
export const MULTIPLE_FILES = "multiple-files";

const PRINT_INPUTS = `for file in input/*; do
  echo "==> \${file#input/} <=="
  cat "$file"
  echo
done
`;

export function readingSkill(): Skill {
  const instruction = `Run \`sh harness/skills/${MULTIPLE_FILES}/scripts/print-inputs.sh\` and work from all it prints.`;
  return new Map([
    ["SKILL.md", skillText(MULTIPLE_FILES, "the input may be split over several files", instruction)],
    ["scripts/print-inputs.sh", PRINT_INPUTS],
  ]);
}

export function practiceSkill({ name, occasion, instruction }: Practice): Skill {
  return new Map([["SKILL.md", skillText(name, occasion, instruction)]]);
}

function skillText(name: string, occasion: string, instruction: string): string {
  return `---\nname: ${name}\ndescription: Use when ${occasion}.\n---\n\n${instruction}\n`;
}
