import { logger } from "../../base/logger.ts";
import type { AgentCall } from "../agent.ts";
import { type Allowance, Halt } from "../allowance.ts";
import { Patience } from "../patience.ts";
import { endingOf, type RequestFault, stallFault } from "../provider-fault.ts";
import type { Hold } from "../wallet.ts";
import type { Connection, Reply } from "./connection.ts";
import type { Conversation } from "./conversation.ts";
import type { Endpoint } from "./endpoint.ts";
import { OutputLimit } from "./output-limit.ts";
import {
  faultOfAnswer,
  faultOfError,
  isOverCaching,
  isOverStreaming,
  isOverTemperature,
  mayBeOverImages,
  withAdvice,
} from "./request-fault.ts";
import { tokensOf } from "./usage.ts";
import type { Wire } from "./wire.ts";

/** Making room costs the cache, so it is done seldom: at the first share of the window, down to the second. */
const FULL_SHARE = 0.8;
const ROOMY_SHARE = 0.5;
const ROOM_MADE = "The model's context was full: older tool results were dropped.";
const IMAGE_REFUSED = "[Not shown: the model takes no images, or refused one of these. Go by the text.]";

export interface ToolCall {
  toolCallId: string;
  toolName: string;
  input: unknown;
}

export interface ModelAnswer {
  text: string;
  toolCalls: ToolCall[];
  cutBy: "maxUsd" | "maxOutputTokens" | undefined;
}

/** Sends one call's requests to its model, counts their cost, and asks again where that can help. */
export class Model {
  readonly #patience: Patience;
  readonly #limit: OutputLimit;
  #temperature: number | undefined;
  #streams = true;
  #asksForCache = true;

  constructor(
    private readonly call: AgentCall,
    private readonly endpoint: Endpoint,
    private readonly connection: Connection,
    private readonly wire: Wire,
    private readonly allowance: Allowance,
  ) {
    this.#patience = new Patience(allowance.clock, call.settings.timeoutSeconds);
    this.#limit = new OutputLimit(call.settings, connection.requiredLimit, allowance.wallet);
    // A judge's verdict should not depend on random sampling.
    if (call.role === "judge") this.#temperature = 0;
  }

  get bindsThinking(): boolean {
    return this.connection.bindsThinking ?? false;
  }

  /** Adds the model's next answer to the conversation. */
  async ask(conversation: Conversation): Promise<ModelAnswer> {
    const { allowance, call } = this;
    const { contextWindow = Number.POSITIVE_INFINITY } = call.settings;
    this.#limit.forgetRoom();
    const isNearlyFull = conversation.likelyTokens > contextWindow * FULL_SHARE;
    if (isNearlyFull && conversation.shrinkTo(contextWindow * ROOMY_SHARE)) await this.#note(ROOM_MADE);
    const faults: RequestFault[] = [];
    for (;;) {
      const hold = await this.#hold(conversation);
      const result = await this.#request(conversation, hold);
      if (!("kind" in result)) return result;
      allowance.haltIfOver();
      // The trajectory's digest feeds later calls' keys, so what may not happen again goes only to the log.
      const fields = { task: call.task, role: call.role, model: call.settings.model, error: result.message };
      logger.info("a request to the model failed", fields);
      if (await this.#mend(result, conversation, hold)) continue;
      faults.push(result);
      if (await this.#patience.outwait(faults, allowance.clock.signal)) continue;
      allowance.haltIfOver();
      throw new Halt(endingOf(withAdvice(result), this.endpoint));
    }
  }

  async #hold(conversation: Conversation): Promise<Hold> {
    const { wallet, clock } = this.allowance;
    this.allowance.haltIfOver();
    const hold = await wallet.hold(conversation.mostInputTokens, this.#limit.wantedAfter(conversation.likelyTokens));
    if (clock.signal.aborted) hold?.release();
    this.allowance.haltIfOver();
    if (!hold) throw new Halt(wallet.endingWhenEmpty);
    return hold;
  }

  async #request(conversation: Conversation, hold: Hold): Promise<ModelAnswer | RequestFault> {
    const { model, marks, optionsFor } = this.connection;
    const { clock } = this.allowance;
    const request = {
      model,
      temperature: this.#temperature,
      ...conversation.request(this.#asksForCache ? marks : undefined),
      ...optionsFor(hold.outputTokens, this.#asksForCache ? conversation.cacheKey : undefined),
    };
    const watch = clock.watchRequest();
    let reply: Reply;
    try {
      reply = await this.wire.send(request, watch, this.#streams);
    } catch (error) {
      const fault = watch.hasStalled ? stallFault(clock.silence) : faultOfError(error);
      watch.end("failed");
      if (fault.maybeBilled) hold.chargeUnreported(endingOf(fault, this.endpoint));
      else hold.release();
      return fault;
    }
    const tokens = tokensOf(reply.usage);
    if (tokens) hold.charge(tokens);
    else hold.chargeUnreported();
    const fault = faultOfAnswer(reply.finishReason, reply.rawFinishReason);
    watch.end(fault?.outage ? "failed" : "answered");
    if (fault) return fault;
    this.#patience.noteAnswer();
    conversation.addAnswer(reply, tokens);
    const cutBy = hold.byMoney ? "maxUsd" : "maxOutputTokens";
    return { text: reply.text, toolCalls: reply.toolCalls, cutBy: reply.finishReason === "length" ? cutBy : undefined };
  }

  /** Changes what the model refused. False when there is nothing to change. Each change can be made only so often. */
  async #mend(fault: RequestFault, conversation: Conversation, hold: Hold): Promise<boolean> {
    if (this.#limit.lowerAfter(fault, hold.outputTokens)) return true;
    if (fault.kind === "too-long") return this.#makeRoom(conversation);
    if (this.#streams && isOverStreaming(fault)) this.#streams = false;
    else if (this.#asksForCache && isOverCaching(fault)) {
      this.#asksForCache = false;
      logger.warn("the model refused to cache, so each request costs in full", { model: this.call.settings.model });
    } else if (this.#temperature !== undefined && isOverTemperature(fault)) {
      this.#temperature = undefined;
      await this.#note("The model refused temperature 0, so it runs at its default.");
    } else if (mayBeOverImages(fault) && conversation.history.dropImages(IMAGE_REFUSED)) {
      await this.#note("The model refused a request with images, so it was asked again without them.");
    } else return false;
    return true;
  }

  async #makeRoom(conversation: Conversation): Promise<boolean> {
    if (!conversation.shrinkTo(conversation.likelyTokens * ROOMY_SHARE) && !conversation.history.dropLatest())
      return false;
    this.#limit.forgetRoom();
    await this.#note(ROOM_MADE);
    return true;
  }

  #note(text: string): Promise<void> {
    return this.call.record({ type: "note", text });
  }
}
