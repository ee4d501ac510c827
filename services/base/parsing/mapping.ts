import { z } from "zod";

/** A JSON object, a YAML mapping or a TOML table, whatever it holds. */
export const Mapping = z.record(z.string(), z.unknown());
export type Mapping = z.infer<typeof Mapping>;
