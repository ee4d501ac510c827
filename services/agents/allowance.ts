import { type AgentSettings, NO_SPEND, type Spend } from "../../events/agent.ts";
import type { Ending } from "./agent.ts";
import { INTERRUPTED, OUT_OF_TIME, timerMs } from "./ending.ts";
import { spendOf, TOKENS_PER_PRICE, type Tokens } from "./spend.ts";

/** The model is warned when this share of its time, turns or money is left. */
const WARNING_SHARE = 0.2;
/** When the money left buys fewer output tokens than this, no request is sent. */
const MIN_OUTPUT_TOKENS = 256;
/** The limit on one answer under `maxUsd`, unless the settings give one. Current models all accept it. */
const CAPPED_OUTPUT_TOKENS = 16_384;

/** Thrown to end the whole call, also from inside a subagent. */
export class Halt extends Error {
  constructor(readonly ending: Ending) {
    super("The call ended before this was done.");
  }
}

export const OUT_OF_MONEY: Ending = { kind: "stopped", limit: "maxUsd" };

export interface OutputLimit {
  tokens: number | undefined;
  /** True when the money left set this limit, and not the settings or the provider. */
  byMoney: boolean;
}

/** The time, turns and money of one call, which its subagents share. */
export class Allowance {
  /** Fires at the deadline, or when the call is stopped from outside. */
  readonly signal: AbortSignal;
  readonly #stop = new AbortController();
  readonly #timer: NodeJS.Timeout;
  readonly #startedMs = performance.now();
  #spend = NO_SPEND;
  /** The most that requests with no reported usage can have cost. */
  #unreportedUsd = 0;
  /** The most that requests under way can still cost. */
  readonly #held = new Set<{ usd: number }>();
  #turns = 0;

  constructor(
    private readonly settings: AgentSettings,
    private readonly outside: AbortSignal,
  ) {
    this.signal = AbortSignal.any([outside, this.#stop.signal]);
    this.#timer = setTimeout(() => this.#stop.abort(), timerMs(settings.timeoutSeconds));
  }

  get spend(): Spend {
    return this.#spend;
  }

  get secondsLeft(): number {
    return this.settings.timeoutSeconds - (performance.now() - this.#startedMs) / 1000;
  }

  get isOver(): boolean {
    return this.signal.aborted || this.#turns === this.settings.maxTurns;
  }

  /** What is nearly used up, if anything. */
  get shortage(): string | undefined {
    const { timeoutSeconds, maxTurns, maxUsd = 0 } = this.settings;
    if (this.secondsLeft <= timeoutSeconds * WARNING_SHARE) return `time (${Math.floor(this.secondsLeft)} s left)`;
    if (maxTurns - this.#turns <= maxTurns * WARNING_SHARE) return `turns (${maxTurns - this.#turns} left)`;
    return this.#usdLeft <= maxUsd * WARNING_SHARE ? "money" : undefined;
  }

  get #usdLeft(): number {
    const heldUsd = [...this.#held].reduce((sum, { usd }) => sum + usd, 0);
    return (this.settings.maxUsd ?? Number.POSITIVE_INFINITY) - this.#spend.usd - this.#unreportedUsd - heldUsd;
  }

  haltIfOver(): void {
    if (this.signal.aborted) throw new Halt(this.outside.aborted ? INTERRUPTED : OUT_OF_TIME);
  }

  takeTurn(): void {
    this.haltIfOver();
    if (this.#turns === this.settings.maxTurns) throw new Halt({ kind: "stopped", limit: "maxTurns" });
    this.#turns += 1;
  }

  /**
   * The longest answer that keeps a request within `maxUsd`, even if none of its input comes from the cache.
   * Undefined when the money left buys no useful answer.
   */
  outputLimit(inputTokens: number, wanted: number | undefined): OutputLimit | undefined {
    const { price, maxUsd } = this.settings;
    if (!price || maxUsd === undefined) return { tokens: wanted, byMoney: false };
    const usdForOutput = this.#usdLeft - this.#mostUsd({ input: inputTokens, output: 0 });
    const most = wanted ?? CAPPED_OUTPUT_TOKENS;
    const affordable = price.output === 0 ? most : Math.floor((usdForOutput * TOKENS_PER_PRICE) / price.output);
    if (usdForOutput < 0 || affordable < Math.min(most, MIN_OUTPUT_TOKENS)) return undefined;
    return { tokens: Math.min(most, affordable), byMoney: affordable < most };
  }

  /** Reserves a request's highest possible cost, so that parallel requests cannot overspend. Returns the release. */
  hold(most: Tokens): () => void {
    const held = { usd: this.#mostUsd(most) };
    this.#held.add(held);
    return () => void this.#held.delete(held);
  }

  charge(tokens: Tokens): void {
    this.#add(spendOf(tokens, this.settings.price));
  }

  /**
   * For a model other than the configured one. Its spend is unknown, and `maxUsd` counts it at the configured price.
   */
  chargeOtherModel(tokens: Tokens): void {
    this.#unreportedUsd += spendOf(tokens, this.settings.price).usd;
    this.#add(spendOf(tokens, undefined));
  }

  #add(added: Spend): void {
    this.#spend = {
      usd: this.#spend.usd + added.usd,
      unknown: this.#spend.unknown || added.unknown,
      inputTokens: this.#spend.inputTokens + added.inputTokens,
      outputTokens: this.#spend.outputTokens + added.outputTokens,
    };
  }

  /**
   * For a request that reported no usage. `maxUsd` counts its highest cost, and the spend is unknown unless the model
   * is free.
   */
  chargeUnreported(most: Tokens): void {
    const usd = this.#mostUsd(most);
    this.#unreportedUsd += usd;
    const { price } = this.settings;
    if (!price || usd > 0 || price.output > 0) this.#spend = { ...this.#spend, unknown: true };
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  #mostUsd(tokens: Tokens): number {
    const { price } = this.settings;
    const dearest = price && { ...price, input: Math.max(price.input, price.cacheRead ?? 0, price.cacheWrite ?? 0) };
    return spendOf(tokens, dearest).usd;
  }
}
