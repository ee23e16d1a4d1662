/** What both sides record. A side that sees more of the wait is not slower for it, so its ledgers are cut to match. */
import { bounded } from '../model/measure';
import {
  FIRST_TOKEN_SCOPES,
  type Part,
  type RequestRecord,
  type Requests,
  type Scope,
  type Segment,
} from '../model/request';
import { hasScope, headlineScope, isWithin } from '../model/scopes';
import { comparable, knownWaitMs, lacksFirstContent } from '../stats/cohorts';
import { mean, sum, thinned } from '../stats/moments';
import { message } from '../text/message';
import { PART_NAMES } from '../text/names';
import { revised } from './revised';
import { bySide, SIDE_KEYS, type BySide, type SideKey } from './types';

/** Something that only one side records. */
export interface Advantage {
  readonly side: SideKey;
  readonly what: 'scope' | 'first-content' | 'forwarding' | 'engine';
}

export interface CommonGround {
  readonly scope: Scope;
  /** Those with a first token to count, as far as both sides see it. */
  readonly requests: BySide<Requests>;
  /** Those that succeeded, but record other marks than most of their side. */
  readonly leftOut: BySide<Requests>;
  readonly advantages: readonly Advantage[];
  /** The ledgers end before the first content, so they can show a regression but never the lack of one. */
  readonly lacksFirstContent: boolean;
  /** The side that is timed to a first chunk, where the other is timed to its content. Its wait may be any longer. */
  readonly endsEarly: SideKey | null;
}

type Test = (request: RequestRecord) => boolean;

const shareOf = (requests: Requests, test: Test): number =>
  mean(thinned(requests).map((request) => Number(test(request)))) || 0;

/** Routes are often instrumented differently, so a small difference in share may be only the mix. */
const MIN_SHARE_GAP = 0.25;

function sideWithMore(sides: BySide<Requests>, test: Test): SideKey | null {
  const gap = shareOf(sides.after, test) - shareOf(sides.before, test);
  if (Math.abs(gap) < MIN_SHARE_GAP) return null;
  return gap > 0 ? 'after' : 'before';
}

/** A gateway's spans give the client's scope a start, and no paint gives the perceived one no end. */
const REACHES_ENDS: Partial<Record<Scope, Test>> = {
  perceived: (request) => request.ledger().some(({ part }) => part === 'client-render'),
  client: (request) =>
    request.connection !== null || request.scope === 'perceived' || request.metric('client').ms !== null,
};

function commonScope(sides: BySide<Requests>): Scope | null {
  const turns = bySide((side) => sides[side].filter((request) => request.llm));
  if (turns.before.length + turns.after.length === 0) return 'total';
  const shared = FIRST_TOKEN_SCOPES.filter((scope) =>
    SIDE_KEYS.every((side) => shareOf(turns[side], (request) => hasScope(request, scope)) > 0.5),
  );
  return shared.find((scope) => !sideWithMore(turns, REACHES_ENDS[scope] ?? (() => true))) ?? shared[0] ?? null;
}

const ENGINE_PARTS: readonly Part[] = ['engine-queue', 'prefill'];
export const FROM_THE_CALL_ON: readonly Part[] = [
  ...ENGINE_PARTS,
  'model-call',
  'stream-buffering',
  'network',
  'server-wait',
  'client-render',
];

const endsAtFirstChunk: Test = ({ signal }) => signal === 'first-chunk';
const isTimedToForwarding = ({ part, slices }: Segment) => part === 'model-call' && slices.includes('T5');
const seesForwarding: Test = (request) =>
  request.metric('application').ms !== null ||
  request.metric('forwarding').basis !== 'unknown' ||
  request.ledger().some(isTimedToForwarding);

/**
 * The side whose model call is timed to a later mark, where that could pass for a slower call: content against a first
 * chunk, or a forwarded chunk against a received one.
 */
function sideWithLaterMark(sides: BySide<Requests>, forwarding: SideKey | null): SideKey | null {
  const isForwarded =
    forwarding && shareOf(sides[forwarding], (request) => request.ledger().some(isTimedToForwarding)) > 0.5;
  const later = isForwarded ? forwarding : sideWithMore(sides, (request) => !endsAtFirstChunk(request));
  const callMs = (request: RequestRecord) =>
    sum(request.ledger().map(({ part, ms }) => (FROM_THE_CALL_ON.includes(part) ? ms : 0)));
  const gapMs = later ? mean(sides.after.map(callMs)) - mean(sides.before.map(callMs)) : 0;
  return later === (gapMs > 0 ? 'after' : 'before') ? later : null;
}

/** The model call as a side without engine data has it: one piece. */
const asOpaqueCall = (segment: Segment): Segment =>
  isWithin(segment.scope, 'modelCall') && segment.step !== 'reasoning'
    ? {
        ...segment,
        part: 'model-call',
        label: PART_NAMES['model-call'],
        name: message(PART_NAMES['model-call']),
        service: null,
        slices: ['T4'],
        step: null,
      }
    : segment;

function cutTo(
  request: RequestRecord,
  scope: Scope,
  ledger: readonly Segment[],
  dropsFirstContent: boolean,
): RequestRecord {
  const ms = sum(ledger.map((segment) => segment.ms));
  const droppedMs = knownWaitMs(request, scope) - ms;
  const wait = droppedMs > 0.01 ? bounded(ms, null) : request.metric(scope);
  return revised(request, {
    ledger,
    scope,
    wait,
    ...(dropsFirstContent && { signal: 'none', unresolvedMs: request.unresolvedMs + Math.max(0, droppedMs) }),
  });
}

/** Null where the sides have no scope in common, or one has nothing to count. */
export function commonGround(sides: BySide<Requests>): CommonGround | null {
  const scope = commonScope(sides);
  if (scope === null) return null;
  // A request that fails is often quick about it. Failures are counted by themselves.
  const counted = bySide((side) => comparable(sides[side], scope).filter(({ llm, status }) => llm || status === 'ok'));
  if (counted.before.length === 0 || counted.after.length === 0) return null;
  const leftOut = bySide((side) => {
    const kept = new Set(counted[side]);
    return sides[side].filter((request) => request.llm && request.status === 'ok' && !kept.has(request));
  });
  if (scope === 'total')
    return { scope, requests: counted, leftOut, advantages: [], lacksFirstContent: false, endsEarly: null };

  const forwarding = isWithin('application', scope) ? sideWithMore(counted, seesForwarding) : null;
  const content =
    sideWithMore(counted, (request) => !lacksFirstContent(request)) ??
    sideWithMore(counted, ({ signal }) => signal !== 'none') ??
    sideWithLaterMark(counted, forwarding);
  const engine = sideWithMore(counted, (request) => request.ledger().some(({ part }) => ENGINE_PARTS.includes(part)));
  const headlines = bySide((side) => headlineScope(sides[side]));
  const wider = isWithin(headlines.after, headlines.before) ? 'before' : 'after';
  const advantages = Object.entries({
    scope: headlines[wider] === scope ? null : wider,
    'first-content': content,
    forwarding: content ? null : forwarding,
    engine: content ? null : engine,
  }).flatMap(([what, side]) => (side ? [{ what, side } as Advantage] : []));

  // Seen from a client, forwarding is inside the wait whether or not the application marks it.
  const isForwardingUnseen =
    forwarding && (scope === 'application' || shareOf(counted.before, REACHES_ENDS.client!) < 0.5);
  const isDropped = ({ part }: Segment) =>
    content ? FROM_THE_CALL_ON.includes(part) : isForwardingUnseen && part === 'stream-buffering';
  const cut = (request: RequestRecord) => {
    const ledger = request.ledger(scope).filter((segment) => !isDropped(segment));
    return cutTo(request, scope, engine && !content ? ledger.map(asOpaqueCall) : ledger, content !== null);
  };
  const requests = advantages.length === 0 ? counted : bySide((side) => counted[side].map(cut));
  const endsEarly = content ? null : sideWithMore(counted, endsAtFirstChunk);
  return { scope, requests, leftOut, advantages, lacksFirstContent: lacksFirstContent(requests.before[0]!), endsEarly };
}
