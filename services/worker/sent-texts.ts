import { stringify } from "yaml";
import { MAX_OPENINGS, type Opening, type Sent } from "../../events/call-events.ts";
import { type Digest, digestOf } from "../../events/digest.ts";
import type { OpeningTexts } from "../agents/agent.ts";

/** Null where it could not be stored. */
type StoreText = (text: string) => Promise<Digest | null>;

/** Stores what an attempt sends to its model as it goes. The agent never waits for that; only the report does. */
export class SentTexts {
  readonly #seen = new Set<string>();
  #sent: Promise<Sent>;

  constructor(
    private readonly prompt: string,
    private readonly store: StoreText,
    private readonly onStored: (sent: Sent) => void = () => {},
  ) {
    this.#sent = store(prompt).then((digest) => this.#told({ prompt: digest }));
  }

  /** A subagent that is called again, or a request that is repeated, adds nothing. */
  add(texts: OpeningTexts): void {
    if (this.#seen.size === MAX_OPENINGS) return;
    const key = digestOf(JSON.stringify([texts.subagent, texts.system, texts.tools]));
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    this.#sent = this.#sent.then(async ({ prompt, openings = [] }) =>
      this.#told({ prompt, openings: [...openings, await this.#stored(texts)] }),
    );
  }

  async all(): Promise<Sent> {
    const sent = await this.#sent;
    return { ...sent, prompt: sent.prompt ?? (await this.store(this.prompt)) };
  }

  /** Each text is a blob of its own, since most calls share their tools and many their system message. */
  async #stored({ seenBy, subagent, ...texts }: OpeningTexts): Promise<Opening> {
    const listed = texts.tools.length > 0 && stringify(texts.tools, { lineWidth: 0, aliasDuplicateObjects: false });
    const [system, tools, message] = await Promise.all(
      [texts.system, listed, texts.message !== this.prompt && texts.message].map((text) =>
        text ? this.store(text) : null,
      ),
    );
    return {
      seenBy,
      ...(subagent && { subagent }),
      ...(system && { system }),
      ...(tools && { tools }),
      ...(message && { message }),
    };
  }

  #told(sent: Sent): Sent {
    this.onStored(sent);
    return sent;
  }
}
