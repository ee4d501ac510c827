import { NO_SPEND, type Price, type Spend } from "../../events/agent.ts";
import { ratesFor, TOKENS_PER_PRICE, type Tokens, usdAt } from "../base/rates.ts";
import type { AgentCall, Ending } from "./agent.ts";
import type { CallClock } from "./call-clock.ts";
import { failed } from "./ending.ts";
import { spendOf } from "./spend.ts";

/** When the money left buys fewer output tokens than this, no request is sent. */
const MIN_OUTPUT_TOKENS = 256;
/** What a request that sets no limit on its answer is taken to cost at most. */
export const LONGEST_ANSWER_TOKENS = 128_000;
/**
 * A model stops writing when its request is dropped. So a lost request counts as having written no more than a head
 * start, and what a very fast model writes in the time that it was open.
 */
export const LOST_ANSWER = { headStartTokens: 8_000, tokensPerSecond: 500 };
/** A slice is this much more than the next request may cost, so that not every request has to ask. */
const SLICE_HEADROOM = 1.25;

export const OUT_OF_BUDGET = failed("budget", "the budget ran out during the call; raise --budget-usd to go on");

/** Money held for one request. Exactly one of its methods must be called. */
export interface Hold {
  /** The limit that the request must set on its answer. Undefined leaves that to the model. */
  outputTokens: number | undefined;
  /** True when the money left set that limit, and not the settings or the agent. */
  byMoney: boolean;
  charge(tokens: Tokens): void;
  /** The request named another model. Its spend is unknown, and the call's limit counts it at the configured price. */
  chargeOtherModel(tokens: Tokens): void;
  /** The request may have been served, and reported no usage. `loss` is given where the provider failed it. */
  chargeUnreported(loss?: Ending): void;
  /** The request was refused or never sent. */
  release(): void;
}

/** The money of one call: its `maxUsd`, or else the slices that the run's budget grants it. */
export class Wallet {
  readonly #price: Price | undefined;
  #limitUsd: number;
  #spend = NO_SPEND;
  /** The most that requests with no reported usage can have cost. */
  #unreportedUsd = 0;
  /** The most that each request under way can cost. */
  readonly #held = new Set<{ usd: number; settled: Promise<void> }>();
  #lastInLine: Promise<unknown> = Promise.resolve();
  #longestAnswerTokens: number;
  #lastLoss: Ending | undefined;

  constructor(
    private readonly call: Pick<AgentCall, "settings" | "askForSlice">,
    private readonly clock: CallClock,
  ) {
    const { price, maxUsd, contextWindow = Number.POSITIVE_INFINITY } = call.settings;
    this.#price = price;
    this.#limitUsd = call.askForSlice ? 0 : (maxUsd ?? Number.POSITIVE_INFINITY);
    this.#longestAnswerTokens = Math.min(LONGEST_ANSWER_TOKENS, contextWindow);
  }

  /** A request that is still under way counts as unreported. */
  get spend(): Spend {
    if (!this.#price && this.#held.size > 0) return { ...this.#spend, unknown: true };
    const openUsd = this.#usedUsd - this.#spend.usd;
    if (this.#spend.unknown || openUsd === 0) return this.#spend;
    return { ...this.#spend, unknown: true, unknownAtMostUsd: openUsd };
  }

  /**
   * The share of `maxUsd` that is left. A slice is no limit of the agent's, so it is never warned of one. Nor do lost
   * requests count, since a warning changes what the agent does.
   */
  get shareLeft(): number {
    const { maxUsd } = this.call.settings;
    return maxUsd && this.#price ? 1 - this.#spend.usd / maxUsd : 1;
  }

  /**
   * How a call ends that gets no hold, or whose answer the money cut short. If a lost request took some of `maxUsd`,
   * the call fails: "stopped at its limit" would blame the agent.
   */
  get endingWhenEmpty(): Ending {
    return this.call.askForSlice ? OUT_OF_BUDGET : (this.#lastLoss ?? { kind: "stopped", limit: "maxUsd" });
  }

  /** The model refused this limit as above its own. So money that buys this many tokens need set no limit. */
  noteLimitRefused(outputTokens: number): void {
    this.#longestAnswerTokens = Math.min(this.#longestAnswerTokens, outputTokens);
  }

  /**
   * Holds the most that a request can cost, even if none of its input comes from the cache, so that parallel requests
   * cannot overspend. Undefined when the money left buys no useful answer.
   */
  hold(inputTokens: number, wantedTokens: number | undefined): Promise<Hold | undefined> {
    const held = this.#lastInLine.then(() => this.#holdInTurn(inputTokens, wantedTokens));
    this.#lastInLine = Promise.allSettled([held]);
    return held;
  }

  get #usedUsd(): number {
    return [...this.#held].reduce((sum, { usd }) => sum + usd, this.#spend.usd + this.#unreportedUsd);
  }

  async #holdInTurn(input: number, wanted: number | undefined): Promise<Hold | undefined> {
    const longest = wanted ?? this.#longestAnswerTokens;
    const shortest = Math.min(longest, MIN_OUTPUT_TOKENS);
    const fits = (output: number) => this.#usedUsd + this.#mostUsd({ input, output }) <= this.#limitUsd;
    // Requests under way hold far more than they will cost, so waiting for one may free enough for this one.
    while (!fits(longest) && this.#held.size > 0) await Promise.race([...this.#held].map(({ settled }) => settled));
    if (!fits(longest)) await this.#renewSlice(input, shortest, longest);
    if (fits(longest)) return this.#take({ input, output: longest }, wanted, false);
    if (!this.#price || !fits(shortest)) return undefined;
    const usdForOutput = this.#limitUsd - this.#usedUsd - this.#mostUsd({ input, output: 0 });
    const output = Math.floor((usdForOutput * TOKENS_PER_PRICE) / ratesFor(this.#price, input).output);
    return this.#take({ input, output }, output, true);
  }

  async #renewSlice(input: number, shortest: number, longest: number): Promise<void> {
    if (!this.call.askForSlice) return;
    const usedUsd = this.#usedUsd;
    const leastUsd = usedUsd + this.#mostUsd({ input, output: shortest });
    const wantedUsd = usedUsd + this.#mostUsd({ input, output: longest }) * SLICE_HEADROOM;
    this.#limitUsd = (await this.clock.excuse(this.call.askForSlice({ usedUsd, leastUsd, wantedUsd }))) ?? usedUsd;
  }

  #take(most: Tokens, outputTokens: number | undefined, byMoney: boolean): Hold {
    let wake = () => {};
    const held = { usd: this.#mostUsd(most), settled: new Promise<void>((resolve) => (wake = resolve)) };
    this.#held.add(held);
    const settle = (spend: Spend, unreportedUsd = 0) => {
      this.#spend = sumOfSpends(this.#spend, spend);
      this.#unreportedUsd += unreportedUsd;
      this.#held.delete(held);
      wake();
    };
    const sinceMs = performance.now();
    const lostUsd = () => {
      const seconds = Math.floor((performance.now() - sinceMs) / 1000);
      const written = LOST_ANSWER.headStartTokens + LOST_ANSWER.tokensPerSecond * seconds;
      return this.#mostUsd({ ...most, output: Math.min(most.output, written) });
    };
    const priced = (tokens: Tokens) => spendOf(tokens, this.#price && ratesFor(this.#price, tokens.input));
    return {
      outputTokens,
      byMoney,
      charge: (tokens) => settle(priced(tokens)),
      chargeOtherModel: (tokens) => settle(spendOf(tokens, undefined), priced(tokens).usd),
      chargeUnreported: (loss) => {
        this.#lastLoss = loss ?? this.#lastLoss;
        settle({ ...NO_SPEND, unknown: !this.#price }, lostUsd());
      },
      release: () => settle(NO_SPEND),
    };
  }

  #mostUsd(tokens: Tokens): number {
    if (!this.#price) return 0;
    const rates = ratesFor(this.#price, tokens.input);
    const kinds = [{}, { cacheRead: tokens.input }, { cacheWrite: tokens.input }];
    return Math.max(...kinds.map((kind) => usdAt(rates, { ...tokens, ...kind })));
  }
}

function sumOfSpends(a: Spend, b: Spend): Spend {
  return {
    usd: a.usd + b.usd,
    unknown: a.unknown || b.unknown,
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
  };
}
