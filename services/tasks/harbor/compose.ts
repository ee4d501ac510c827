// Harbor lays a task's Compose file over its own. One that changes nothing for a single container is passed over.
import { z } from "zod";
import { textOfFile } from "../../base/parsing/text-file.ts";
import { parseYaml } from "../../base/parsing/yaml.ts";
import { MAX_REQUEST_BYTES } from "../limits.ts";
import { MAIN_SERVICE } from "./task-config.ts";

const pairs = { error: 'must be "key: value" pairs' };
const Compose = z.looseObject(
  { services: z.record(z.string(), z.record(z.string(), z.unknown(), pairs).nullable(), pairs).nullish() },
  pairs,
);

const LABELLING = /^(x-.*|version|name|container_name|labels|pull_policy|restart|tty|stdin_open|init)$/;
const IDLING = /^((\/bin\/)?(ba)?sh -c )?(sleep infinity|tail -f \/dev\/null)$/;
const OwnFolder = z.string().regex(/^(\.\/?|\$\{CONTEXT_DIR\})$/);

/** Settings that say only what happens anyway. */
const AS_USUAL: Record<string, z.ZodType> = {
  build: OwnFolder.or(z.strictObject({ context: OwnFolder, dockerfile: z.literal("Dockerfile") }).partial()),
  command: z.preprocess((words) => (Array.isArray(words) ? words.join(" ") : words), z.string().regex(IDLING)),
  // It is how Harbor's agents find a model on the host. Ours have the gateway.
  extra_hosts: z.array(z.string().regex(/^host\.docker\.internal[:=]host-gateway$/)),
};

function isEmpty(value: unknown): boolean {
  return value === null || (typeof value === "object" && Object.keys(value).length === 0);
}

/** What the file asks for that one plain container does not give. */
export function composeFeatures(file: string, isBuilt: boolean): string[] {
  const { services, ...top } = parseYaml(Compose, textOfFile(file, MAX_REQUEST_BYTES), file).values;
  const { [MAIN_SERVICE]: main, ...others } = services ?? {};
  if (!isEmpty(others)) return [`several Compose services (${[MAIN_SERVICE, ...Object.keys(others)].join(", ")})`];
  const matters = ([key, value]: [string, unknown]) => {
    // For an image that is built, `image` is only the name that it gets.
    if (key === "image" || key === "build") return !isBuilt || (key === "build" && !isUsual(key, value));
    return !isEmpty(value) && !LABELLING.test(key) && !isUsual(key, value);
  };
  const keys = [...Object.entries(main ?? {}), ...Object.entries(top)].filter(matters).map(([key]) => key);
  return keys.length > 0 ? [`Compose settings (${keys.join(", ")})`] : [];
}

function isUsual(key: string, value: unknown): boolean {
  return Object.hasOwn(AS_USUAL, key) && AS_USUAL[key]?.safeParse(value).success === true;
}
