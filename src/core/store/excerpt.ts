/** Reading only some of the traces, each whole: those that begin in a stretch of time, or a share chosen by id. */
import type { Excerpt } from '../model/excerpt';
import { integers } from './column';
import type { Instant } from './instant';
import type { StringPool } from './string-pool';

/** A span that begins this soon after the end is held until it is known when its trace began. */
const GRACE_MS = 10 * 60_000;
const [LEFT_OUT, IN_TIME, CLIPPED] = [1, 2, 4];

export const hasTimes = ({ sinceEpochMs, untilEpochMs }: Excerpt): boolean =>
  (sinceEpochMs ?? untilEpochMs) !== undefined;

export const isWhole = (excerpt: Excerpt): boolean => !hasTimes(excerpt) && excerpt.sample === undefined;

/** What has no time cannot be shown to lie in a stretch of it. */
export function isInTime(excerpt: Excerpt, epochMs: number | null): boolean {
  const { sinceEpochMs = -Infinity, untilEpochMs = Infinity } = excerpt;
  return epochMs === null ? !hasTimes(excerpt) : epochMs >= sinceEpochMs && epochMs < untilEpochMs;
}

/** Hashed, since ids may count up or hold a time. Every file and every run chooses alike, and larger samples hold smaller ones. */
export function isSampled({ sample }: Excerpt, id: string): boolean {
  if (sample === undefined) return true;
  let hash = 0x811c9dc5;
  for (let at = 0; at < id.length; at++) hash = Math.imul(hash ^ id.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32 < sample;
}

/** Decides while the spans come, in any order. A trace begins with its earliest span. */
export class TraceSelector {
  private readonly states = integers();

  constructor(
    private readonly excerpt: Excerpt,
    private readonly traceIds: StringPool,
  ) {}

  isLeftOut(trace: number): boolean {
    return this.has(trace, LEFT_OUT);
  }

  /** Whether a span is worth keeping for now. */
  admits(trace: number, start: Instant): boolean {
    const { sinceEpochMs = -Infinity, untilEpochMs = Infinity } = this.excerpt;
    const startMs = start.seconds * 1000 + Math.floor(start.nanos / 1e6);
    if (startMs < sinceEpochMs) this.mark(trace, LEFT_OUT);
    else if (startMs < untilEpochMs) this.mark(trace, IN_TIME);
    else if (startMs >= untilEpochMs + GRACE_MS && !this.has(trace, IN_TIME)) {
      this.mark(trace, CLIPPED);
      return false;
    }
    return !this.isLeftOut(trace);
  }

  /** The answer once everything has been read. */
  keeps(trace: number): boolean {
    return !this.isLeftOut(trace) && (!hasTimes(this.excerpt) || this.has(trace, IN_TIME));
  }

  /** Whether a span was refused before its trace turned out to begin in time. */
  isClipped(trace: number): boolean {
    return this.has(trace, CLIPPED);
  }

  private stateOf(trace: number): number {
    const { states, excerpt, traceIds } = this;
    while (states.length <= trace) states.push(isSampled(excerpt, traceIds.text(states.length)) ? 0 : LEFT_OUT);
    return states.get(trace);
  }

  private has(trace: number, flag: number): boolean {
    return (this.stateOf(trace) & flag) !== 0;
  }

  private mark(trace: number, flag: number): void {
    this.states.set(trace, this.stateOf(trace) | flag);
  }
}
