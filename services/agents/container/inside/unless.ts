/** Processes and files come and go while they are looked at, and one that the system refuses is of no interest. */
export function unlessItFails<Result>(act: () => Result): Result | undefined {
  try {
    return act();
  } catch (error) {
    if (error instanceof Error && "syscall" in error) return undefined;
    throw error;
  }
}
