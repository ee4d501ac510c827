// For the failures that are an expected answer. Any other is passed on.

/** The path leads to nothing: a name on it is missing, is a file, is too long, or is a link that loops. */
export const NO_SUCH_PATH = ["ENOENT", "ENOTDIR", "ENAMETOOLONG", "ELOOP"];
export const NOT_PERMITTED = ["EACCES", "EPERM"];
/** The other end of a pipe or a socket has gone. */
export const PEER_GONE = ["EPIPE", "ECONNRESET", "ENOTCONN", "ERR_STREAM_DESTROYED"];

/** By its shape, since an error from another context, such as `node:vm`, is no instance of our `Error`. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return typeof error === "object" && error !== null && "code" in error && codes.includes(String(error.code));
}

/** A `catch` handler that gives undefined for these codes, and throws anything else. */
export function expecting(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  };
}

export const ifMissing = expecting(...NO_SUCH_PATH);
export const ifUnreadable = expecting(...NO_SUCH_PATH, ...NOT_PERMITTED);

/** Like zod's `safeParse`, for a parser that throws. It must do no I/O, so that a failure can only mean bad input. */
export function tryParse<Data>(parse: () => Data): { data?: Data; error?: unknown } {
  try {
    return { data: parse() };
  } catch (error) {
    return { error };
  }
}

/** Undefined when the text is not JSON. */
export function jsonIn(text: string): unknown {
  return tryParse(() => JSON.parse(text)).data;
}
