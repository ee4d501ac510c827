import type { Spend } from "../../../events/agent.ts";
import { logFailure } from "../../base/logger.ts";
import { aborted, following } from "../../base/signals.ts";
import type { AgentCall, Ending } from "../agent.ts";
import { Allowance } from "../allowance.ts";
import type { Endpoint } from "../builtin/endpoint.ts";
import { Patience } from "../patience.ts";
import { endingOf, isOverOutputLimit, type RequestFault } from "../provider-fault.ts";
import type { Hold } from "../wallet.ts";
import { InputBound, type Pieces, piecesOf } from "./input-bound.ts";
import { type Exchange, errorReply, type Relayed, type Reply, relay, type Upstream } from "./relay.ts";
import { meteredBody, wantedOutput } from "./request.ts";

const OUT_OF_TURNS: Ending = { kind: "stopped", limit: "maxTurns" };
/** No client retries a 400. */
const CALL_ENDED = errorReply(400, "this call has ended, and may make no more requests");
/** A cut answer may count a little less than its limit. One that is far shorter met the model's own limit. */
const SHARE_OF_LIMIT_WHEN_CUT = 0.9;

/** Gets a call's requests answered while its time, turns and money last, and keeps their spend. */
export class Meter {
  /** Fires when the call is over: at its deadline, from outside, or for the reason in `stoppedBy`. */
  readonly signal: AbortSignal;
  stoppedBy: Ending | undefined;
  /** The provider's last refusal that the agent was shown, unless a later request got past it. */
  refusal: Ending | undefined;
  readonly #stop = new AbortController();
  readonly #allowance: Allowance;
  readonly #patience: Patience;
  readonly #upstream: Upstream;
  readonly #inputBound = new InputBound();
  readonly #underWay = new Set<Promise<Reply>>();
  #answered = 0;

  constructor(
    private readonly call: AgentCall,
    private readonly endpoint: Endpoint,
  ) {
    this.#allowance = new Allowance(call);
    const { clock } = this.#allowance;
    this.#patience = new Patience(clock, call.settings.timeoutSeconds);
    this.#upstream = { endpoint, environment: call.environment, clock };
    this.signal = AbortSignal.any([clock.signal, this.#stop.signal]);
  }

  get spend(): Spend {
    return this.#allowance.wallet.spend;
  }

  async pass(exchange: Exchange): Promise<Reply> {
    if (exchange.route.isFree) {
      const { reply, fault } = await relay(exchange, this.#upstream);
      return reply ?? (fault ? errorReply(502, endingOf(fault, this.endpoint).message) : CALL_ENDED);
    }
    while (!exchange.signal.aborted) {
      if (this.#answered + this.#underWay.size < this.call.settings.maxTurns) {
        const sent: Promise<Reply> = this.#send(exchange).finally(() => this.#underWay.delete(sent));
        this.#underWay.add(sent);
        return sent;
      }
      if (this.#underWay.size === 0) return this.#stopWith(OUT_OF_TURNS);
      await Promise.race(this.#underWay);
    }
    return CALL_ENDED;
  }

  async close(): Promise<void> {
    this.#stop.abort();
    this.#allowance.clock.close();
    await Promise.allSettled(this.#underWay);
  }

  /** Sends one request until it is answered, or is refused for a reason that the agent may mend. */
  async #send(exchange: Exchange): Promise<Reply> {
    const { route, body, signal } = exchange;
    const { wallet } = this.#allowance;
    const { maxOutputTokens } = this.call.settings;
    const asked = wantedOutput(route.format, body);
    const wanted = asked && maxOutputTokens ? Math.min(asked, maxOutputTokens) : (asked ?? maxOutputTokens);
    const pieces = piecesOf(body);
    const model = { ...this.endpoint, name: route.model ?? body.model ?? this.endpoint.name };
    const isOwnModel = model.name === this.endpoint.name;
    const earlierRefusal = this.refusal;
    const faults: RequestFault[] = [];
    let refusedLimit: number | undefined;

    while (true) {
      const hold = await this.#hold(pieces, wanted, signal);
      if (signal.aborted) return CALL_ENDED;
      if (!hold) return this.#stopWith(wallet.endingWhenEmpty);
      // Money that buys more than the model can give needs no limit.
      const limit = refusedLimit && (hold.outputTokens ?? 0) >= refusedLimit ? undefined : hold.outputTokens;
      const metered = meteredBody(route.format, body, limit, this.endpoint);
      const relayed = await relay({ ...exchange, body: metered }, this.#upstream);
      const { reply = CALL_ENDED, tokens, fault } = relayed;
      if (tokens) this.#inputBound.remember(pieces, tokens.input);
      settle(hold, relayed, isOwnModel, fault && endingOf(fault, model));

      if (!fault) {
        this.#answered += 1;
        if (!relayed.reply) return CALL_ENDED;
        this.#patience.noteAnswer();
        // A good answer clears only a refusal from before its request was sent.
        if (this.refusal === earlierRefusal) this.refusal = undefined;
        return isCutByMoney(hold, relayed) ? this.#stopWith(wallet.endingWhenEmpty) : reply;
      }
      if (fault.kind === "rate-limit" || fault.kind === "transient") {
        faults.push(fault);
        if (await this.#patience.outwait(faults, signal)) continue;
        // The agent's own retries would only multiply ours.
        return signal.aborted ? CALL_ENDED : this.#stopWith(endingOf(fault, model));
      }
      if (!wanted && limit && !refusedLimit && isOverOutputLimit(fault)) {
        refusedLimit = limit;
        // What a full context has no room for says nothing of later requests.
        if (fault.kind === "refused") wallet.noteLimitRefused(limit);
        continue;
      }
      this.refusal = endingOf(fault, model);
      // A key that is refused for some other model may still work for the call's own.
      if (fault.kind === "credentials" && isOwnModel) this.#stopWith(this.refusal);
      return reply;
    }
  }

  /** A slice may take hours to come, and a request that is given up does not wait for it. */
  async #hold(pieces: Pieces, wanted: number | undefined, signal: AbortSignal): Promise<Hold | undefined> {
    const coming = this.#allowance.wallet.hold(this.#inputBound.mostTokens(pieces), wanted);
    const waiting = following(signal);
    await Promise.race([coming, aborted(waiting.signal)]).finally(() => waiting.abort());
    if (!signal.aborted) return coming;
    coming.then((hold) => hold?.release(), logFailure("debug", "a request that was given up got no money"));
    return undefined;
  }

  #stopWith(ending: Ending): Reply {
    this.stoppedBy ??= ending;
    this.#stop.abort();
    return CALL_ENDED;
  }
}

function settle(hold: Hold, { tokens, fault }: Relayed, isOwnModel: boolean, loss: Ending | undefined): void {
  if (tokens && isOwnModel) hold.charge(tokens);
  else if (tokens) hold.chargeOtherModel(tokens);
  else if (fault && !fault.maybeBilled) hold.release();
  else hold.chargeUnreported(loss);
}

function isCutByMoney({ byMoney, outputTokens = 0 }: Hold, { tokens, isTruncated = false }: Relayed): boolean {
  return byMoney && isTruncated && (!tokens || tokens.output >= outputTokens * SHARE_OF_LIMIT_WHEN_CUT);
}
