const GAP = "…";

const squeezed = (text: string) => text.replace(/ +/g, " ").trim();

/** Each line of the excerpt is a whole line of what was printed, in the same order. `…` stands for what is left out. */
export function assertExcerpt(printed: string, excerpt: string): void {
  const lines = printed.split("\n").map(squeezed);
  let next = 0;
  for (const wanted of excerpt.split("\n").map(squeezed)) {
    if (wanted === "" || wanted === GAP) continue;
    const parts = wanted.split(GAP).map((part) => part.replace(/[^\w ]/g, "\\$&"));
    const pattern = new RegExp(`^${parts.join(".*")}$`);
    next = lines.findIndex((line, index) => index >= next && pattern.test(line)) + 1;
    if (next === 0) throw new Error(`The manual shows "${wanted}", which is not at its place in:\n${printed}`);
  }
}
