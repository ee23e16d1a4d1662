/** Lays a rebuilt request out for the waterfall. */
import { groupInto } from '../lists';
import { roundMs } from '../model/measure';
import type { Segment } from '../model/request';
import type { Timeline, TimelineRow } from '../model/timeline';
import { marksOf } from './marks';
import type { Rebuilt } from './rebuild';
import { recordedInside, recordedOffsetMs } from './tree/clocks';
import { coveredMs, labelOf, lengthOf, type Node } from './tree/node';

type Placed = Segment & { readonly startMs: number };
type Row = { -readonly [K in keyof TimelineRow]: TimelineRow[K] };

/** Parts that a span reports about itself, which get a row of their own below it. */
const isReported = (segment: Segment) =>
  segment.scope === 'engine' ||
  ['dns', 'tls', 'reasoning'].includes(segment.step ?? '') ||
  segment.evidence.startsWith('Server-Timing');

/** As recorded: tidying may have stretched or shortened it for the analysis. */
const recordedLengthMs = (node: Node) =>
  node.missing || node.span.type === 'har-entry' ? lengthOf(node) : node.span.endMs - node.span.startMs;

/** Where each span is drawn, and how far that is from where its own clock would put it. */
function positionsOf({ nodes, wait }: Rebuilt): Map<Node, { startMs: number; shiftMs: number }> {
  const pins = wait.placedPins();
  // A pin fixes every span on its clock, up to where that clock was entered.
  const entryPins = new Map<Node, number>();
  for (const [node, atMs] of pins) {
    let entry = node;
    while (entry.recordedParent && !entry.remote) entry = entry.recordedParent;
    entryPins.set(entry, atMs + entry.startMs - node.startMs);
  }
  const positions = new Map<Node, { startMs: number; shiftMs: number }>();
  for (const node of nodes) {
    const parent = node.recordedParent;
    const above = (parent && positions.get(parent)) ?? { startMs: 0, shiftMs: 0 };
    const placedMs = above.startMs + (parent ? node.startMs - parent.startMs : 0);
    if (!parent || !node.remote) {
      positions.set(node, { startMs: entryPins.get(node) ?? placedMs, shiftMs: above.shiftMs });
      continue;
    }
    const recordedMs = above.startMs + recordedOffsetMs(parent, node);
    const believable = node.span.kind === 'consumer' || !node.span.awaited || recordedInside(parent, node);
    const startMs = entryPins.get(node) ?? (believable ? recordedMs : placedMs);
    positions.set(node, { startMs, shiftMs: above.shiftMs + startMs - recordedMs });
  }
  return positions;
}

function ledgerFields(segments: readonly Segment[]): Pick<Row, 'criticalMs' | 'onCriticalPath' | 'part' | 'slices'> {
  const largest = segments.reduce<Segment | undefined>(
    (best, next) => (best && best.ms >= next.ms ? best : next),
    undefined,
  );
  const criticalMs = roundMs(segments.reduce((sum, { ms }) => sum + ms, 0));
  return {
    criticalMs,
    onCriticalPath: segments.length > 0,
    part: largest?.part ?? null,
    slices: largest?.slices ?? [],
  };
}

export function layOut(rebuilt: Rebuilt): Timeline {
  const { nodes, calls, answer, ledger, chain } = rebuilt;
  let reachedMs = 0;
  const segments = ledger.map((segment): Placed => {
    reachedMs += segment.ms;
    return { ...segment, startMs: roundMs(reachedMs - segment.ms) };
  });
  const segmentsOf = groupInto(segments, (segment) => segment.row);
  const childrenOf = groupInto(nodes, (node) => node.recordedParent);
  const positions = positionsOf(rebuilt);
  const onChain = new Set(rebuilt.llm ? [...chain, ...(answer?.call.attempts ?? [])] : []);

  const rows: Row[] = [];
  const pending: { item: Node | Placed; parent: number }[] = [{ item: nodes[0]!, parent: -1 }];
  const startOf = (item: Node | Placed) => ('span' in item ? positions.get(item)!.startMs : item.startMs);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { item, parent } = next;
    const common = {
      parent,
      depth: (rows[parent]?.depth ?? -1) + 1,
      service: item.service,
      startMs: roundMs(startOf(item)),
    };
    if (!('span' in item)) {
      const flags = { reported: true, failed: false, isModelCall: false, isAnsweringCall: false };
      rows.push({
        ...common,
        ...flags,
        ...ledgerFields([item]),
        row: item.row,
        label: item.label,
        durationMs: item.ms,
        selfMs: item.ms,
        shiftMs: 0,
      });
      continue;
    }
    // A missing parent borrows its first child's row, and with it only the time between its children.
    const ofRow = segmentsOf.get(item.span.row) ?? [];
    const isFirstOrphan = item.recordedParent?.missing && item.recordedParent.span === item.span;
    const own = ofRow.filter(({ part }) =>
      item.missing ? part === 'uninstrumented-gap' : !isFirstOrphan || part !== 'uninstrumented-gap',
    );
    const children = childrenOf.get(item) ?? [];
    const lengthMs = recordedLengthMs(item);
    const critical = ledgerFields(own.filter((segment) => !isReported(segment)));
    rows.push({
      ...common,
      ...critical,
      onCriticalPath: own.length > 0 || onChain.has(item),
      row: item.span.row,
      reported: item.missing,
      label: labelOf(item),
      durationMs: item.span.hasEnd ? roundMs(lengthMs) : null,
      shiftMs: roundMs(positions.get(item)!.shiftMs),
      selfMs: roundMs(
        lengthMs -
          coveredMs(
            item.children.filter((child) => child.awaited),
            item.startMs,
            item.startMs + lengthMs,
          ),
      ),
      failed: Boolean(item.facts.failed),
      isModelCall: calls.has(item),
      isAnsweringCall: item === answer?.call.node,
    });
    const below = [...own.filter(isReported), ...children].sort((a, b) => startOf(a) - startOf(b));
    for (const child of below.reverse()) pending.push({ item: child, parent: rows.length - 1 });
  }
  for (const row of rows.toReversed())
    if (row.onCriticalPath && row.parent >= 0) rows[row.parent]!.onCriticalPath = true;
  const endMs = rows.reduce((latest, row) => Math.max(latest, row.startMs + (row.durationMs ?? 0)), reachedMs);
  return { rows, segments, marks: marksOf(rebuilt).sort((a, b) => a.key.localeCompare(b.key)), endMs: roundMs(endMs) };
}
