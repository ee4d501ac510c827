import { type Files, hasShebang } from "../../base/blobs/folder.ts";
import { refusal } from "../../base/refusal.ts";
import { MAX_OWN_HARNESS_BYTES, MAX_OWN_HARNESS_FILES } from "../limits.ts";
import { Origin } from "../origin.ts";
import { PROJECT_FOLDER } from "../surface.ts";
import type { AgentLayout } from "./layouts.ts";
import { placeOf } from "./places.ts";
import type { ProjectTree } from "./project-tree.ts";

/** A harness while it is read from a project. Each file of the project is taken once. */
export class Gathering {
  readonly files: Files = new Map();
  readonly origin: Origin;
  /** What has been taken, by its place in the project. */
  readonly taken: Files = new Map();
  readonly #placeOfReal = new Map<string, string>();
  #bytes = 0;

  constructor(
    readonly tree: ProjectTree,
    readonly layout: AgentLayout,
  ) {
    this.origin = Origin.parse({ layout: layout.name });
  }

  /** Takes the file at `place` as the harness's `path`. False if it was taken before, or is not to be had. */
  take(place: string, path = PROJECT_FOLDER + place): boolean {
    const entry = this.taken.has(place) ? undefined : this.tree.find(place);
    if (!entry || entry.isFolder) return false;
    this.#bytes += entry.size;
    if (this.#bytes > MAX_OWN_HARNESS_BYTES || this.taken.size === MAX_OWN_HARNESS_FILES) {
      const limit = `${MAX_OWN_HARNESS_FILES} files or ${MAX_OWN_HARNESS_BYTES} bytes`;
      throw refusal(this.tree.root, `its harness passes ${limit} at ${place}; move away what the agent does not need`);
    }
    const bytes = this.tree.read(place);
    const twin = this.#placeOfReal.get(entry.real);
    this.taken.set(place, bytes);
    if (entry.executable !== hasShebang(bytes)) this.origin.executable[place] = entry.executable;
    if (twin && path.startsWith(PROJECT_FOLDER)) this.origin.links[place] = twin;
    else this.files.set(path, bytes);
    if (!twin) this.#placeOfReal.set(entry.real, place);
    return true;
  }

  /** Whether the file has been taken, by this path or through a link. */
  has(place: string): boolean {
    return this.#placeOfReal.has(this.tree.find(place)?.real ?? "");
  }

  /** Notes where a file or a skill's folder lay, unless that is the usual place. */
  note(path: string, place: string): void {
    if (placeOf(this.origin, path) !== place) this.origin.places[path] = place;
  }

  /** `stem`, or `stem-2` and so on where two folders of the project hold the same name. */
  freeName(stem: string, ending: string): string {
    let name = stem;
    for (let count = 2; this.files.has(name + ending); count += 1) name = `${stem}-${count}`;
    return name;
  }
}
