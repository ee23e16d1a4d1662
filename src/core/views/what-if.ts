/** An estimate as every front end shows it: its sentences, its bars, and one request replayed. */
import { isLoadTest } from '../model/load-test';
import { lowerMs } from '../model/measure';
import type { SliceKey } from '../model/request';
import { formatRange } from '../text/numbers';
import { message, type Text } from '../text/message';
import { replayedRequests, type Recording, type WhatIf } from '../what-if';
import { meanBar, type Bar } from './bars';
import { distribution } from './distribution';

export interface ReplayedRow {
  readonly name: Text;
  readonly label: string;
  readonly slices: readonly SliceKey[];
  readonly depth: number;
  readonly startMs: number;
  readonly lengthMs: number;
  /** Such as "was 230 ms" or "now off the path". */
  readonly note: Text | null;
  readonly onPath: boolean;
}

export interface WhatIfView {
  readonly title: Text;
  /** Whether the target is reached. */
  readonly verdict: Text | null;
  /** Says that it is an estimate, and from what. */
  readonly basis: Text;
  readonly bars: readonly { readonly name: Text; readonly bar: Bar }[];
  /** The share of requests within each wait. */
  readonly curves: readonly { readonly name: Text; readonly points: ReturnType<typeof distribution> }[];
  /** The request with the median wait. */
  readonly replayed: readonly ReplayedRow[];
}

/** A difference that rounding can make is not worth a word. */
const NOTICED_MS = 1;
/** A request is drawn to be taken in at a glance. */
const MOST_ROWS = 40;

function titleOf({ before, after, changes, target }: WhatIf): Text {
  const percentile = `P${target?.percentile ?? 95}`;
  const [beforeMs, afterMs] = target ? [target.beforeMs, target.afterMs] : [lowerMs(before.p95)!, lowerMs(after.p95)!];
  const figure = before.p95.ms === null ? message('the recorded part of {percentile}', { percentile }) : percentile;
  const args = { figure, beforeMs, afterMs, count: changes.length };
  if (changes.length === 0) return message('As recorded, {figure} is {beforeMs}', args);
  const subject = message(changes.length === 1 ? 'With this change' : 'With these {count} changes', args);
  if (Math.abs(afterMs - beforeMs) < NOTICED_MS)
    return message('{subject}, {figure} would stay at about {afterMs}', { ...args, subject });
  return message(
    afterMs < beforeMs
      ? '{subject}, {figure} would fall from {beforeMs} to about {afterMs}'
      : '{subject}, {figure} would rise from {beforeMs} to about {afterMs}',
    { ...args, subject },
  );
}

function verdictOf({ requests }: Recording, { target, changes }: WhatIf): Text | null {
  if (!target) return null;
  const { ms, floorMs, isReached } = target;
  if (isReached) return message(changes.length === 0 ? 'That is within {ms} already.' : 'That reaches {ms}.', { ms });
  if (floorMs === null) return message('That misses {ms}.', { ms });
  if (isLoadTest(requests))
    return message(
      '{ms} is out of reach: it would still be {floorMs}. It needs a lighter load, or a quicker server or model.',
      { ms, floorMs },
    );
  return message(
    "{ms} is out of reach: if all the application's own steps took no time, it would still be {floorMs}. It needs a quicker model.",
    { ms, floorMs },
  );
}

function basisOf({ requests }: Recording, { savedMs, intervalMs, changes }: WhatIf): Text {
  const count = requests.length;
  if (changes.length === 0) return message('An estimate, from replaying {count} recorded requests.', { count });
  if (!intervalMs)
    return message('An estimate, from replaying very few requests ({count}): the mean would be {savedMs} shorter.', {
      count,
      savedMs,
    });
  return message(
    'An estimate, from replaying {count} recorded requests: the mean would be {savedMs} shorter (95%: {range}).',
    {
      count,
      savedMs,
      range: formatRange(...intervalMs),
    },
  );
}

function typicalReplayed(recording: Recording, { changes }: WhatIf): ReplayedRow[] {
  const { recordedMs } = recording;
  const row = [...recordedMs.keys()].sort((a, b) => recordedMs[a]! - recordedMs[b]!)[recordedMs.length >> 1]!;
  const wasOnPath = new Set(
    recording
      .replay(row, recording.editsOf([]))
      .tasks()
      .flatMap(({ kind, onPath }) => (onPath ? kind : [])),
  );
  return recording
    .replay(row, recording.editsOf(changes.map(({ change }) => change)))
    .tasks()
    .filter(({ lengthMs, recordedMs: wasMs }) => Math.max(lengthMs, wasMs) >= NOTICED_MS)
    .slice(0, MOST_ROWS)
    .map(({ kind, depth, startMs, lengthMs, recordedMs: ms, onPath }) => {
      const moved = !onPath && wasOnPath.has(kind) ? message('now off the path') : null;
      const note = Math.abs(lengthMs - ms) >= NOTICED_MS ? message('was {ms}', { ms }) : moved;
      return { name: kind.name, label: kind.label, slices: kind.slices, depth, startMs, lengthMs, note, onPath };
    });
}

export function whatIfView(recording: Recording, result: WhatIf): WhatIfView {
  const { scope, requests } = recording;
  const sides = [{ name: message('As recorded'), requests }];
  if (result.changes.length > 0)
    sides.push({
      name: message('Estimated'),
      requests: replayedRequests(
        recording,
        result.changes.map(({ change }) => change),
      ),
    });
  return {
    title: titleOf(result),
    verdict: verdictOf(recording, result),
    basis: basisOf(recording, result),
    bars: sides.map((side) => ({ name: side.name, bar: meanBar(side.requests, scope) })),
    curves: sides.map((side) => ({ name: side.name, points: distribution(side.requests, scope) })),
    replayed: typicalReplayed(recording, result),
  };
}
