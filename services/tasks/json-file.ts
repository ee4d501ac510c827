import { refusal } from "../base/refusal.ts";
import { messageOf } from "../base/user-error.ts";

export function parseJson(file: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw refusal(
      file,
      `broken JSON (${messageOf(error).replace(/\s+/g, " ")}); check its commas, quotes and brackets`,
    );
  }
}

/** Names a place in a JSON file, as in `task.json: criteria[2].title`. */
export function placeIn(file: string): (path: readonly PropertyKey[]) => string {
  return (path) => {
    const keys = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`));
    return keys.length > 0 ? `${file}: ${keys.join("").replace(/^\./, "")}` : file;
  };
}
