import { MACHINE_NAMES, type MachineName } from "../../../services/outputs/charts/machines.ts";
import { standaloneSvg } from "../../../services/outputs/charts/svg.ts";
import type { Files } from "./generated.ts";

export const chartPath = (name: MachineName): string => `charts/${name}.svg`;

export async function chartFiles(): Promise<Files> {
  const files: Files = {};
  for (const name of MACHINE_NAMES) files[`docs/${chartPath(name)}`] = await standaloneSvg(name);
  return files;
}
