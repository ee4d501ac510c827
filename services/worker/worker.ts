import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { digestOf } from "../../events/digest.ts";
import { logOfChannel } from "../../events/logs.ts";
import type { WorkRole } from "../../events/role.ts";
import type { Heartbeat, Offer, Queue } from "../../events/work.ts";
import { FolderLender } from "../agents/attempt-folders.ts";
import type { AgentLoader } from "../agents/registry.ts";
import { missingFromToolkit } from "../agents/toolkit/needs.ts";
import { Chores } from "../base/chores.ts";
import type { Environment } from "../base/environment.ts";
import { logFailure, logger } from "../base/logger.ts";
import { aborted, following, rest } from "../base/signals.ts";
import type { Repositories } from "../checkouts/repositories.ts";
import { jobFor } from "../roles/jobs.ts";
import { mayReadGrading } from "../store/access/work-streams.ts";
import type { Store } from "../store/connection.ts";
import { livePublisher } from "../store/live.ts";
import { heartbeats, offers, queues } from "../store/work.ts";
import { MAX_BEAT_INTERVAL_MS } from "../store/workforce.ts";
import { perform } from "./attempt.ts";
import { Claims } from "./claims.ts";
import { RunBlobs } from "./run-blobs.ts";
import { Slots } from "./slots.ts";

const BEATS_PER_LEASE = 4;
/** An offer that came when the last slot had just gone waits this long for the next, and then goes to others. */
const HOLD_MS = 250;
const MAX_OFFERS_AT_ONCE = 64;

export interface WorkerOptions {
  concurrency: number;
  environment: Environment;
  agentOf: AgentLoader;
  warn(line: string): void;
  repositories(): Promise<Repositories>;
  /** All, when left out. */
  roles?: WorkRole[];
  /** The launch that it shares a process with. It then serves no other. */
  attachedTo?: { run: string; launch: number };
}

export interface WorkerSignals {
  /** Takes no more work, and ends when its calls have. */
  drain?: AbortSignal;
  /** Also stops its calls, and reports them as interrupted. */
  abort?: AbortSignal;
}

const isGrading = (channel: string) => logOfChannel(channel).kind === "grades";

interface Post {
  queue: Queue;
  /** What this machine lacks to serve the queue. */
  problem: string | undefined;
  closed: AbortController;
}

/** Takes calls from every queue that it is fit for. It shares nothing with a coordinator but JetStream. */
class Worker {
  readonly #store: Store;
  readonly #options: WorkerOptions;
  readonly #id = `${hostname()}-${randomBytes(4).toString("hex")}`;
  readonly #slots: Slots;
  readonly #claims: Claims;
  readonly #aborted: AbortController;
  readonly #draining: AbortController;
  readonly #chores = new Chores(() => this.#aborted.abort());
  readonly #lender = new FolderLender();
  readonly #posts = new Map<string, Post>();
  readonly #blobs: RunBlobs;
  #leaseMs = Number.POSITIVE_INFINITY;
  #lastStart: Promise<void> = Promise.resolve();
  #beatNow = new AbortController();

  constructor(store: Store, options: WorkerOptions, signals: WorkerSignals) {
    this.#store = store;
    this.#options = options;
    this.#blobs = new RunBlobs(store);
    this.#slots = new Slots(options.concurrency);
    this.#claims = new Claims(store, { worker: this.#id, attached: options.attachedTo !== undefined });
    this.#aborted = following(signals.abort);
    this.#draining = following(signals.drain, this.#aborted.signal);
    this.#aborted.signal.addEventListener("abort", () => this.#claims.giveUp());
  }

  async work(): Promise<void> {
    const ended = following();
    const upkeep = new Chores(() => this.#aborted.abort());
    upkeep.add(this.#claims.listen(ended.signal));
    upkeep.add(this.#beat(ended.signal));
    this.#chores.add(this.#watchQueues());
    await this.#chores.finished().finally(() => {
      ended.abort();
      this.#aborted.abort();
      upkeep.add(this.#lender.close());
      return upkeep.finished();
    });
  }

  async #watchQueues(): Promise<void> {
    const { attachedTo, roles } = this.#options;
    for await (const [name, queue] of queues.watch(this.#store, attachedTo?.run, this.#draining.signal)) {
      const post = this.#posts.get(name);
      const channel = (queue ?? post?.queue)?.run;
      if (channel !== undefined) this.#blobs.forget(channel);
      if (post && queue && digestOf(post.queue) === digestOf(queue)) continue;
      post?.closed.abort();
      this.#posts.delete(name);
      const wanted = queue && (roles?.includes(queue.role) ?? true) && (attachedTo ?? queue).launch === queue.launch;
      if (wanted) this.#posts.set(name, await this.#takePost(queue));
      this.#beatNow.abort();
    }
  }

  async #takePost(queue: Queue): Promise<Post> {
    const problem = await this.#lackFor(queue);
    if (!problem && queue.role === "solver") {
      const lacks = await missingFromToolkit(queue.agent, this.#options.environment);
      for (const lack of lacks)
        this.#options.warn(`${queue.run}: the solver has less than its benchmark gives; ${lack}`);
    }
    const closed = following(this.#draining.signal);
    this.#leaseMs = Math.min(this.#leaseMs, queue.leaseSeconds * 1000);
    if (problem) this.#options.warn(`${queue.run}: passing over the ${queue.role}: ${problem}`);
    else this.#chores.add(this.#serve(queue, closed.signal));
    return { queue, problem, closed };
  }

  async #lackFor({ run, agent }: Queue): Promise<string | undefined> {
    if ((isGrading(run) || agent.verifies) && !(await mayReadGrading(this.#store)))
      return "it needs a judge's credentials (judge.json)";
    const { agentOf, environment } = this.#options;
    return (await (await agentOf(agent.kind)).missing(agent, environment, this.#draining.signal))[0];
  }

  async #serve(queue: Queue, closed: AbortSignal): Promise<void> {
    const nextOffers = await offers.taker(this.#store, queue);
    while (nextOffers && !closed.aborted) {
      await this.#slots.vacancy(closed);
      // Each queue asks only for its share of the free slots, so that no offer waits here while another worker is idle.
      const share = Math.max(Math.floor(this.#slots.free / Math.max(this.#posts.size, 1)), 1);
      for await (const offer of nextOffers(Math.min(share, MAX_OFFERS_AT_ONCE), closed)) {
        if (closed.aborted || !(await this.#slots.take(HOLD_MS))) {
          offer.decline();
          continue;
        }
        offer.done();
        this.#chores.add(this.#pursue(queue, offer.value).finally(() => this.#slots.release()));
      }
    }
  }

  #pursue(queue: Queue, offer: Offer): Promise<void> {
    const { agentOf, environment } = this.#options;
    return this.#claims.pursue(queue, offer, async (grant, signal, slices) => {
      // Grants that come together are prepared one after another, so that the first agent does not wait for the last.
      this.#lastStart = this.#lastStart.then(() => nextTurn());
      await this.#lastStart;
      const agent = await agentOf(grant.agent.kind);
      // What a judge says is grading material.
      const onStep = isGrading(grant.run) ? undefined : livePublisher(this.#store, grant);
      const about = { run: grant.run, task: grant.task, call: grant.call, attempt: grant.attempt };
      logger.debug("a call starts", about);
      const blobs = this.#blobs.of(grant.run);
      const repository = grant.repository
        ? { repositories: await this.#options.repositories(), blobs: blobs.main, digest: grant.repository }
        : undefined;
      const result = await perform({
        job: jobFor(grant.brief, grant.agent, blobs),
        repository,
        agent,
        lender: this.#lender,
        environment,
        signal,
        onStep,
        slices,
      });
      const { outcome, spend } = result;
      logger.info("a call ended", {
        ...about,
        ending: outcome.kind === "failed" ? outcome.failure : "answered",
        usd: spend.usd,
      });
      return result;
    });
  }

  async #beat(ended: AbortSignal): Promise<void> {
    // A beat that fails is not repeated: the next one says the same.
    const send = (heartbeat: Heartbeat | null) =>
      heartbeats.send(this.#store, this.#id, heartbeat).catch(logFailure("warn", "a heartbeat was not sent"));
    while (!ended.aborted) {
      this.#beatNow = following(ended);
      void send(this.#heartbeat());
      await rest(Math.min(this.#leaseMs / BEATS_PER_LEASE, MAX_BEAT_INTERVAL_MS), this.#beatNow.signal);
      this.#beatNow.abort();
    }
    await send(null);
  }

  #heartbeat(): Heartbeat {
    const posts = this.#draining.signal.aborted ? [] : [...this.#posts.values()];
    return {
      worker: this.#id,
      host: hostname(),
      concurrency: this.#options.concurrency,
      claims: this.#claims.held,
      serves: posts.flatMap(({ queue: { run, role }, problem }) => (problem ? [] : [{ run, role }])),
      lacks: posts.flatMap(({ queue: { run, role }, problem }) => (problem ? [{ run, role, problem }] : [])),
    };
  }
}

/** Resolves when the worker has been told to stop, and every result of its calls is on disk. */
export function work(store: Store, options: WorkerOptions, signals: WorkerSignals): Promise<void> {
  if (options.concurrency === 0) return aborted(following(signals.drain, signals.abort).signal);
  return new Worker(store, options, signals).work();
}
