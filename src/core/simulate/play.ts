/** Plays requests through the gateway's workers and the engine's slots, and notes when everything happened. */
import { sum } from '../stats/moments';
import type { Turn } from './turn';

const GATEWAY_WORKERS = 16;
const ENGINE_SLOTS = 6;

/** How long the provider takes to refuse an attempt. */
export const REFUSAL_MS = 25;

/** Moments on one true clock, in ms from the start of the run. */
export interface Moments {
  readonly keyPress: number;
  readonly fetch: number;
  readonly sent: number;
  readonly atGateway: number;
  readonly leftGateway: number;
  readonly atApp: number;
  readonly firstAttempt: number;
  readonly callSent: number;
  readonly atEngine: number;
  readonly scheduled: number;
  readonly firstToken: number;
  readonly lastToken: number;
}

const prefillMs = ({ model }: Turn) =>
  model.basePrefillMs + (model.inputTokens - model.cachedTokens) * model.prefillMsPerToken;

const generationMs = ({ model }: Turn) => model.reasoningMs + sum(model.gapsMs);

/** First come, first served: when each job gets one of the workers. */
function startTimes(workers: number, jobs: readonly { readyAt: number; ms: number }[]): number[] {
  const freeAt = new Array<number>(workers).fill(0);
  const starts = new Array<number>(jobs.length);
  for (const index of [...jobs.keys()].sort((a, b) => jobs[a]!.readyAt - jobs[b]!.readyAt)) {
    const worker = freeAt.indexOf(Math.min(...freeAt));
    starts[index] = Math.max(jobs[index]!.readyAt, freeAt[worker]!);
    freeAt[worker] = starts[index] + jobs[index]!.ms;
  }
  return starts;
}

function throughClient({ client }: Turn, keyPress: number) {
  const fetch = keyPress + client.preflightMs;
  const sent = fetch + client.corsMs + client.queueMs + sum(Object.values(client.handshake ?? {}));
  return { keyPress, fetch, sent, atGateway: sent + client.oneWayMs };
}

function throughApp({ gateway, app, model }: Turn, admitted: number) {
  const leftGateway = admitted + gateway.workMs;
  const atApp = leftGateway + gateway.relayMs + 1;
  const firstAttempt = atApp + app.coldStartMs + sum(app.steps.map((step) => step.ms)) + app.gapMs;
  const callSent = firstAttempt + sum(model.backOffsMs) + model.backOffsMs.length * REFUSAL_MS;
  return { leftGateway, atApp, firstAttempt, callSent, atEngine: callSent + model.oneWayMs };
}

export function play(turns: readonly Turn[]): Moments[] {
  let now = 0;
  const clients = turns.map((turn) => throughClient(turn, (now += turn.sincePreviousMs)));
  const admitted = startTimes(
    GATEWAY_WORKERS,
    turns.map((turn, i) => ({ readyAt: clients[i]!.atGateway, ms: turn.gateway.workMs })),
  );
  const apps = turns.map((turn, i) => throughApp(turn, admitted[i]!));
  const scheduled = startTimes(
    ENGINE_SLOTS,
    turns.map((turn, i) => ({
      readyAt: apps[i]!.atEngine + turn.model.deferredMs,
      ms: prefillMs(turn) + generationMs(turn),
    })),
  );
  return turns.map((turn, i) => {
    const firstToken = scheduled[i]! + prefillMs(turn);
    const engine = { scheduled: scheduled[i]!, firstToken, lastToken: firstToken + generationMs(turn) };
    return { ...clients[i]!, ...apps[i]!, ...engine };
  });
}
