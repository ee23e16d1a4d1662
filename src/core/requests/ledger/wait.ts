/**
 * The wait for the first content, built from the inside out: engine, model call, application, gateways, client. Each
 * layer adds what it did before calling the next, and what it saw on its own clock of the content coming back. Only
 * durations pass between layers.
 */
import { isWithin } from '../../model/scopes';
import { MISSING, type StepName } from './segment-names';
import { pushAll } from '../../lists';
import { roundMs } from '../../model/measure';
import {
  SLICE_KEYS,
  type FirstContentSignal,
  type Part,
  type Scope,
  type Segment,
  type SliceKey,
  type Step,
} from '../../model/request';
import type { MarkKey, TimelineMark } from '../../model/timeline';
import type { Node } from '../tree/node';

export type SegmentDraft = { -readonly [K in keyof Segment]: Segment[K] } & {
  /** The reply's `Server-Timing` header gave it, so no span shows it. */
  fromServerTiming: boolean;
  /** The span whose time it is. */
  node: Node;
  /** The `Walk` along a critical path that found it, if one did. A replay goes through the same spans. */
  walk: object | null;
};

export function draft(
  part: Part,
  name: string | StepName,
  node: Node,
  slices: readonly SliceKey[],
  ms: number,
  evidence: string,
  step: Step | null = null,
): SegmentDraft {
  return {
    part,
    label: typeof name === 'string' ? name : name.label,
    name: typeof name === 'string' ? name : name.name,
    service: node.service,
    slices: SLICE_SETS[bitsOf(slices)]!,
    ms,
    scope: 'total',
    row: node.span.row,
    step,
    caller: null,
    evidence,
    fromServerTiming: false,
    node,
    walk: null,
  };
}

/** What one layer saw of the first content, in ms from the start of the wait so far. */
export interface Sighting {
  readonly exact: boolean;
  readonly minMs: number;
  readonly maxMs: number | null;
  readonly signal: FirstContentSignal;
  readonly evidence: string;
  /** Why it is not exact. */
  readonly missing: string;
}

/** The wait as it stood when one scope was complete. */
export interface ScopeWait extends Omit<Sighting, 'signal'> {
  /** `tier` is one server of the application, from its own start. `servers` is all of them, gateways included. */
  readonly name: Scope | 'tier' | 'servers';
  readonly unseen: readonly SliceKey[];
  /** All time so far that was added only because an outer layer saw the content later than an inner one. */
  readonly remainderMs: number;
}

const SIGNAL_RANK: readonly FirstContentSignal[] = ['none', 'first-byte', 'first-chunk', 'content', 'not-streamed'];

export function sumMs(segments: readonly { ms: number }[]): number {
  let sum = 0;
  for (const { ms } of segments) sum += ms;
  return sum;
}

/** One array for each set of slices, by the bits of their numbers, since every segment holds one. */
const SLICE_SETS = Array.from({ length: 1 << SLICE_KEYS.length }, (_, bits) =>
  SLICE_KEYS.filter((_key, at) => bits & (1 << at)),
);

function bitsOf(slices: readonly SliceKey[]): number {
  let bits = 0;
  for (const slice of slices) bits |= 1 << (slice.charCodeAt(1) - '1'.charCodeAt(0));
  return bits;
}

/** Names time that an outer layer found beyond what the inner ones explain. It may lie in any of `slices`. */
export type Remainder = (slices: readonly SliceKey[], ms: number) => SegmentDraft | SegmentDraft[];

/** A callee that claims up to this much more than its caller waited is the clocks' jitter. More is a conflict. */
export const JITTER_MS = 25;

export class Wait {
  scope: Scope = 'engine';
  minMs = 0;
  maxMs: number | null = null;
  exact = false;
  signal: FirstContentSignal = 'none';
  /** The slices that time beyond `minMs` could fall in. */
  unseen: readonly SliceKey[] = SLICE_SETS[0]!;
  /** How much more an inner layer reported than an outer one waited. */
  overrunMs = 0;
  /** The part of that which the application or a layer outside it found. */
  outerOverrunMs = 0;
  /** The reply to the request ended without the answer, which left by another way. So no reply's end bounds the wait. */
  outlivesReply = false;
  /** The time in gateways that do not say when they relayed: theirs, if an outer layer finds that much unexplained. */
  readonly claims: SegmentDraft[] = [];
  /** From the innermost. */
  private readonly levels: ScopeWait[] = [];
  private evidence = '';
  private missing = '';
  private remainderMs = 0;
  private leadMs = 0;
  private readonly before: SegmentDraft[][] = [];
  private readonly after: SegmentDraft[] = [];
  private readonly pins: { node: Node; atMs: number }[] = [];
  /** Their times lack what was prepended after them: see `placedMarks`. */
  readonly marks: TimelineMark[] = [];

  /** Adds what came before everything so far. */
  prepend(segments: SegmentDraft[]): void {
    const ms = sumMs(segments);
    for (const segment of segments) segment.scope = this.scope;
    this.before.push(segments);
    this.leadMs += ms;
    this.minMs += ms;
    if (this.maxMs !== null) this.maxMs += ms;
  }

  /** Leaves out the start of the wait so far, which was work done before anyone waited. */
  skip(ms: number): void {
    if (this.maxMs !== null) this.maxMs = Math.max(0, this.maxMs - ms);
    this.leadMs -= ms;
    this.trimTo(Math.max(0, this.minMs - ms));
  }

  /** Steps outward: from here the content may have been delayed in these slices too. */
  widen(slices: readonly SliceKey[]): void {
    this.unseen = SLICE_SETS[bitsOf(this.unseen) | bitsOf(slices)]!;
    this.exact = false;
    this.maxMs = null;
  }

  /** Steps outward to a layer that saw nothing of the content. */
  leaveOpen(slice: SliceKey, missing: string): void {
    this.widen([slice]);
    this.missing ||= missing;
  }

  /** Takes in a sighting. Time beyond what the inner layers explain becomes one segment, in every slice it may be in. */
  observe(seen: Sighting, remainder: Remainder): void {
    const ceilingMs = seen.exact ? seen.minMs : seen.maxMs;
    if (ceilingMs !== null && this.minMs > ceilingMs) {
      this.overrunMs = Math.max(this.overrunMs, this.minMs - ceilingMs);
      if (!isWithin(this.scope, 'modelCall'))
        this.outerOverrunMs = Math.max(this.outerOverrunMs, this.minMs - ceilingMs);
      this.trimTo(ceilingMs);
    }
    const isNews = seen.exact || seen.minMs > this.minMs;
    if (seen.minMs > this.minMs) this.explain(seen.minMs - this.minMs, remainder);
    if (isNews || this.evidence === '') this.evidence = seen.evidence;
    // The innermost thing that is missing is the first to record.
    if (isNews || this.missing === '') this.missing = seen.exact ? '' : seen.missing;
    if (SIGNAL_RANK.indexOf(seen.signal) > SIGNAL_RANK.indexOf(this.signal)) this.signal = seen.signal;
    this.exact = seen.exact;
    this.maxMs = ceilingMs;
    if (seen.exact) this.unseen = SLICE_SETS[0]!;
  }

  /** Adds measured time after the last sighting, such as the reasoning between the first output and the text. */
  append(segment: SegmentDraft): void {
    segment.scope = this.scope;
    this.after.push(segment);
    this.minMs += segment.ms;
    if (this.maxMs !== null) this.maxMs += segment.ms;
  }

  close(name: ScopeWait['name'] = this.scope): void {
    const { exact, minMs, maxMs, evidence, missing, unseen, remainderMs } = this;
    this.levels.push({ name, exact, minMs, maxMs, evidence, missing, unseen, remainderMs });
  }

  /** The wait as it stood when that scope was complete, if the data has the scope. */
  at(name: ScopeWait['name']): ScopeWait | undefined {
    for (const level of this.levels) if (level.name === name) return level;
    return undefined;
  }

  last(name: ScopeWait['name']): ScopeWait | undefined {
    return this.levels.findLast((level) => level.name === name);
  }

  /** How much later than its minimum a level can have ended. An outer layer's sighting bounds the inner ones too. */
  slackMs(level: ScopeWait): number | null {
    let slackMs = Infinity;
    for (let at = this.levels.indexOf(level); at < this.levels.length; at++) {
      const { minMs, maxMs, remainderMs } = this.levels[at]!;
      if (maxMs !== null) slackMs = Math.min(slackMs, maxMs - minMs + remainderMs - level.remainderMs);
    }
    return slackMs === Infinity ? null : Math.max(0, slackMs);
  }

  /** Notes that a span starts `atMs` after the wait so far does, so that it can be drawn under its segments. */
  pin(node: Node, atMs = 0): void {
    this.pins.push({ node, atMs: atMs - this.leadMs });
  }

  mark(key: MarkKey, atMs: number, exact: boolean, evidence: string): void {
    this.marks.push({ key, atMs: atMs - this.leadMs, exact, evidence });
  }

  /** Marks the end of the wait so far. */
  markEnd(key: MarkKey): void {
    if (this.exact || this.signal !== 'none') this.mark(key, this.minMs, this.exact, this.evidence);
  }

  placedPins(): Map<Node, number> {
    return new Map(this.pins.map(({ node, atMs }) => [node, atMs + this.leadMs]));
  }

  placedMarks(): TimelineMark[] {
    return this.marks.map(({ key, atMs, exact, evidence }) => ({
      key,
      atMs: roundMs(atMs + this.leadMs),
      exact,
      evidence,
    }));
  }

  /** Ends the building. Segments are rounded at their boundaries, so that they still add up. */
  finish(): SegmentDraft[] {
    let reachedMs = 0;
    const segments = this.drafts();
    for (const segment of segments) {
      const fromMs = roundMs(reachedMs);
      reachedMs += segment.ms;
      segment.ms = roundMs(roundMs(reachedMs) - fromMs);
    }
    return segments.every(({ ms }) => ms > 0) ? segments : segments.filter(({ ms }) => ms > 0);
  }

  private drafts(): SegmentDraft[] {
    return pushAll(this.before.reduceRight(pushAll<SegmentDraft>, []), this.after);
  }

  private explain(ms: number, remainder: Remainder): void {
    this.remainderMs += ms;
    let leftMs = ms;
    for (const claim of this.unseen.includes('T4') ? [] : this.claims.splice(0)) {
      claim.ms = Math.min(claim.ms, leftMs);
      leftMs -= claim.ms;
      this.append(claim);
    }
    const named = remainder(this.unseen, leftMs);
    for (const segment of Array.isArray(named) ? named : [named]) this.append(segment);
  }

  /** The outer clock wins. The longest segment gives way, which changes the picture least. */
  private trimTo(ms: number): void {
    let excessMs = this.minMs - ms;
    for (const segment of this.drafts().sort((a, b) => b.ms - a.ms)) {
      const cutMs = Math.min(segment.ms, excessMs);
      segment.ms -= cutMs;
      excessMs -= cutMs;
    }
    this.minMs = ms;
    // A narrower scope is never longer than a wider one, so each gives up what its own segments did.
    this.levels.forEach((level, at) => {
      const scope = level.name === 'tier' || level.name === 'servers' ? undefined : level.name;
      const keptMs = scope ? sumMs(this.drafts().filter((segment) => isWithin(segment.scope, scope))) : ms;
      const cutMs = level.minMs - keptMs;
      if (cutMs <= 0) return;
      const exact = level.exact && cutMs <= JITTER_MS;
      const missing = exact || !level.exact ? level.missing : MISSING.conflict;
      this.levels[at] = {
        ...level,
        minMs: keptMs,
        maxMs: exact ? keptMs : level.maxMs,
        exact,
        missing,
        remainderMs: level.remainderMs - cutMs,
      };
    });
  }
}
