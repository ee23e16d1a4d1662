/** Which steps run beside which. A ledger holds only the critical path, so this reads a few requests' call trees. */
import { cached } from '../lists';
import type { Timeline, TimelineRow } from '../model/timeline';
import { timelineOf } from '../requests';
import { thinned } from '../stats/moments';
import type { Text } from '../text/message';
import { stepKey } from './steps';
import { bySide, otherSide, SIDE_KEYS, type BySide, type Side, type SideKey } from './types';

/** The order of a service's steps is in its code, so a few requests show it. */
const TREES_READ = 12;
/** Two spans run together where they share this much of the shorter one. */
const MIN_SHARED = 0.5;
/** Of the requests that have the step. */
const USUAL_SHARE = 0.5;

function runTogether(a: TimelineRow, b: TimelineRow): boolean {
  const [aMs, bMs] = [a.durationMs ?? 0, b.durationMs ?? 0];
  const sharedMs = Math.min(a.startMs + aMs, b.startMs + bMs) - Math.max(a.startMs, b.startMs);
  return sharedMs > 0 && sharedMs >= MIN_SHARED * Math.min(aMs, bMs);
}

/** The spans that run beside this one, or beside one that holds it. */
function besideOf({ rows }: Timeline, row: TimelineRow): TimelineRow[] {
  const chain = new Set<TimelineRow>();
  for (let one: TimelineRow | undefined = row; one; one = rows[one.parent]) chain.add(one);
  const parents = new Set(Array.from(chain, ({ parent }) => parent));
  return rows.filter((one) => parents.has(one.parent) && !chain.has(one) && !one.reported && runTogether(one, row));
}

export class Companions {
  private readonly timelines = new Map<SideKey, Timeline[]>();

  constructor(private readonly sides: BySide<Side>) {}

  /** A span that usually runs beside this step on one side, and on the other is there but does not. */
  onlyOn(side: SideKey, step: Pick<TimelineRow, 'service' | 'label'>): Text | null {
    const spans = this.spansOf(stepKey(step));
    const usual = bySide((each) => this.usualBeside(each, spans));
    const other = otherSide(side);
    if (!usual[side] || !usual[other]) return null;
    const isThere = (key: string) => this.on(other).some(({ rows }) => rows.some((row) => stepKey(row) === key));
    return [...usual[side]].find(([key]) => !usual[other]!.has(key) && isThere(key))?.[1] ?? null;
  }

  private on(side: SideKey): Timeline[] {
    const { set, requests } = this.sides[side];
    return cached(this.timelines, side, () =>
      thinned(requests, TREES_READ)
        .filter(({ rootRows, status }) => rootRows.length > 0 && status === 'ok')
        .map((request) => timelineOf(set, request)),
    );
  }

  /** A step is named for what its team calls it, which need not be the name of the span that holds its time. */
  private spansOf(key: string): Set<string> {
    const timelines = SIDE_KEYS.flatMap((side) => this.on(side));
    const holders = timelines.flatMap(({ rows, segmentsByRow }) =>
      rows.filter((_, at) => segmentsByRow[at]!.some((segment) => stepKey(segment) === key)),
    );
    return new Set(holders.map(stepKey));
  }

  /** Null where the side has none of the spans. */
  private usualBeside(side: SideKey, spans: ReadonlySet<string>): Map<string, Text> | null {
    const seen = this.on(side).flatMap((timeline) => {
      const row = timeline.rows.find((one) => spans.has(stepKey(one)));
      return row ? [new Map(besideOf(timeline, row).map((one) => [stepKey(one), one.name]))] : [];
    });
    if (seen.length === 0) return null;
    const isUsual = (key: string) => seen.filter((names) => names.has(key)).length > USUAL_SHARE * seen.length;
    return new Map(seen.flatMap((names) => [...names]).filter(([key]) => isUsual(key)));
  }
}
