export type Environment = Record<string, string | undefined>;

/** A blank variable counts as unset. */
export function variable(environment: Environment, name: string): string | undefined {
  return environment[name]?.trim() || undefined;
}
