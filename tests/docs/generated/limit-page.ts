import { code, table } from "./generated.ts";
import { LIMIT_SECTIONS, type Limit } from "./limit-rows.ts";

const UNITS = Object.entries({ GiB: 2 ** 30, MiB: 2 ** 20, KiB: 2 ** 10 });

function figureOf(name: string, value: number): string {
  const unit = name.endsWith("_BYTES") ? UNITS.find(([, bytes]) => value >= bytes) : undefined;
  return unit ? `${value / unit[1]} ${unit[0]}` : value.toLocaleString("en");
}

function rowsOf([constant, what, past]: Limit, usually = ""): string[][] {
  return Object.entries(constant).map(([name, value]) => [what, figureOf(name, value), past ?? usually, code(name)]);
}

export function limitPage(): string[] {
  return [
    "# Limits",
    "These limits are fixed. Time, turns and money are [settings](settings.md).",
    ...LIMIT_SECTIONS.flatMap(({ heading, past, limits }) => [
      `## ${heading}`,
      table(
        ["What", "At most", "Past it", "Constant"],
        limits.flatMap((limit) => rowsOf(limit, past)),
      ),
    ]),
  ];
}
