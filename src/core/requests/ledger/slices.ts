/** The six slices, from a ledger and from what lay beyond its end. */
import { bounded, derived, measured, unknown, type Measure } from '../../model/measure';
import type { RequestRecord, Segment, SliceKey } from '../../model/request';
import { isWithin } from '../../model/scopes';
import { beginsUnseen, lengthOf } from '../tree/node';
import type { Layers } from './first-content';
import { MISSING } from './segment-names';
import { NO_MODEL_CALL } from './measures';
import { sumMs } from './wait';

const NO_CLIENT = unknown(MISSING.client);
const NO_SERVER = unknown(MISSING.server);
const NO_CONNECTION = unknown(MISSING.connection);
const NO_PAINT = unknown(MISSING.painted);

/** What the slices need besides the ledger. */
export interface SliceLimits {
  /** The earliest moment in view. */
  readonly seesFrom: 'key-press' | 'fetch' | 'arrival' | 'unknown-arrival' | 'model-call';
  readonly seesConnection: boolean;
  readonly seesPaint: boolean;
  /** The slices that time beyond the ledger could fall in; null for a request with no first content. */
  readonly unseen: readonly SliceKey[] | null;
  /** How much such time there can be. */
  readonly slackMs: number | null;
  readonly missing: string;
  /** The most that the model call can have taken. */
  readonly callMs: number | null;
  /** How much longer the outermost span lasted than the application's. The way up took no more. */
  readonly outsideMs: number | null;
}

function outsideMsOf({ wait, client, application, gateways }: Layers): number | null {
  const outer = client?.fetch ?? gateways[0];
  const endsWithStream = outer?.span.hasEnd && (!client || outer.facts.http?.endsAt === 'body');
  if (!endsWithStream || !application[0] || wait.at('application')!.unseen.includes('T3')) return null;
  const outsideMs = lengthOf(outer) - sumMs(client?.setup ?? []) - lengthOf(application[0]);
  return outsideMs < 0 ? null : outsideMs;
}

function seesFrom({ wait, client, application }: Layers): SliceLimits['seesFrom'] {
  if (client?.fetch.span.type === 'beacon' && client.fetch.facts.fetchMs === undefined) return 'fetch';
  if (client) return client.trigger ? 'key-press' : 'fetch';
  if (application[0]) return beginsUnseen(application[0]) ? 'unknown-arrival' : 'arrival';
  return wait.at('modelCall') && !wait.at('engine') && !wait.at('client') ? 'model-call' : 'arrival';
}

export function sliceLimitsOf(built: Layers): SliceLimits {
  const { wait, client } = built;
  const seesPaint = wait.at('perceived')?.exact === true;
  const outermost = wait.at(seesPaint ? 'perceived' : client ? 'client' : 'servers');
  const call = wait.at('modelCall');
  const callSlackMs = call ? wait.slackMs(call) : null;
  return {
    seesFrom: seesFrom(built),
    seesConnection: Boolean(client?.connection),
    seesPaint,
    unseen: outermost?.unseen ?? null,
    slackMs: outermost ? wait.slackMs(outermost) : null,
    missing: outermost?.missing ?? '',
    callMs: callSlackMs === null ? null : call!.minMs + callSlackMs,
    outsideMs: outsideMsOf(built),
  };
}

function evidenceOf(segments: readonly Segment[]): string | undefined {
  const longest = segments.toSorted((a, b) => b.ms - a.ms).slice(0, 3);
  return [...new Set(longest.map((segment) => segment.evidence))].join(', ') || undefined;
}

/** `unseenMs` is time that may be in the slice but is in no segment: null where there is no telling how much. */
function sliceMeasure(
  slice: SliceKey,
  ledger: readonly Segment[],
  unseenMs: number | null,
  missing: string,
  capMs = Infinity,
): Measure {
  const touching = ledger.filter((segment) => segment.slices.includes(slice));
  const own = touching.filter((segment) => segment.slices.length === 1);
  const minMs = sumMs(own);
  const maxMs = Math.min(sumMs(touching) + (unseenMs ?? Infinity), Math.max(minMs, capMs));
  if (maxMs === Infinity && minMs === 0) return unknown(missing);
  const evidence = evidenceOf(touching);
  if (maxMs - minMs < 0.0005) return own.length > 1 ? derived(minMs, evidence) : measured(minMs, evidence);
  return bounded(minMs, maxMs === Infinity ? null : maxMs, evidence, unseenMs === 0 ? MISSING.shared : missing);
}

function arrivalCapMs(ledger: readonly Segment[], outsideMs: number | null): number {
  const touching = ledger.filter(({ slices }) => slices.includes('T3'));
  const insideMs = sumMs(touching.filter(({ scope }) => isWithin(scope, 'application')));
  return Math.max(insideMs + (outsideMs ?? Infinity), sumMs(touching));
}

/** T4 lies inside the model call, so it cannot take more than the call leaves after its other parts. */
function modelCapMs(ledger: readonly Segment[], callMs: number | null): number {
  return (
    (callMs ?? Infinity) -
    sumMs(ledger.filter(({ scope, slices }) => isWithin(scope, 'modelCall') && !slices.includes('T4')))
  );
}

/** Reads the ledger only where the limits leave the slice open. */
export function sliceOf(slice: SliceKey, request: Pick<RequestRecord, 'ledger'>, limits: SliceLimits): Measure {
  const { seesFrom, unseen, missing } = limits;
  const hasClient = seesFrom === 'key-press' || seesFrom === 'fetch';
  if (slice === 'T1' || slice === 'T2') {
    if (slice === 'T2' && limits.seesConnection) return sliceMeasure('T2', request.ledger(), 0, '');
    if (!hasClient) return NO_CLIENT;
    if (slice === 'T2') return NO_CONNECTION;
    return sliceMeasure('T1', request.ledger(), seesFrom === 'key-press' ? 0 : null, MISSING.keyPress);
  }
  if (!unseen) return NO_MODEL_CALL;
  if (slice === 'T6') return limits.seesPaint ? sliceMeasure('T6', request.ledger(), 0, '') : NO_PAINT;
  if (slice === 'T3' && seesFrom === 'model-call') return NO_SERVER;

  const ledger = request.ledger();
  const unseenMs = unseen.includes(slice) ? limits.slackMs : 0;
  if (slice === 'T4') return sliceMeasure('T4', ledger, unseenMs, missing, modelCapMs(ledger, limits.callMs));
  if (slice === 'T5')
    return sliceMeasure('T5', ledger, hasClient ? unseenMs : null, hasClient ? missing : MISSING.client);
  const beforeModelMs = seesFrom === 'unknown-arrival' ? null : unseenMs;
  return sliceMeasure('T3', ledger, beforeModelMs, missing, arrivalCapMs(ledger, limits.outsideMs));
}
