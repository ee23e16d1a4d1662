/** From a store of spans to requests with their ledgers. */
import { DEFAULT_CONFIG, type Config } from '../config/schema';
import { MILESTONES, type Milestone, type RequestRecord } from '../model/request';
import type { Timeline } from '../model/timeline';
import { isInTime, isSampled } from '../store/excerpt';
import type { Input, SpanStore } from '../store/types';
import { doubleCounts } from './double-counts';
import { hasImpossibleSignal } from './ledger/model-call';
import { Labeller } from './labeller';
import { LedgerTable } from './ledger-table';
import { JITTER_MS } from './ledger/wait';
import { CallsWithoutRequest, isLoneRequest } from './lone-requests';
import { marksOf, noMarks } from './marks';
import { MetricTable } from './metric-table';
import { ProducerTally } from './producer-tally';
import { readRequest } from './readings';
import { recordsOf, type StoredRequest } from './record';
import { numberTurns } from './sessions';
import { layOut } from './timeline';
import type { TraceSet } from './trace-set';
import { placeTree, type PlacedTree } from './tree/placed-tree';
import { forestOf } from './tree/forest';
import { HandOffs } from './tree/hand-offs';
import { HarIndex } from './tree/join';
import { Notes } from './tree/notes';
import { turnsOf, type Turn } from './tree/turns';

const TRACES_PER_PAUSE = 16;

/** HAR entries and beacons, in the order of their files, each with an id made from its place there. */
function recordsWithoutIds(store: SpanStore): { row: number; trace: number; id: string; isHar: boolean }[] {
  const spans = [];
  for (let trace = 0; trace < store.traceCount; trace++) {
    if (!store.hasTraceId(trace)) spans.push(store.span(store.rowsOf(trace)[0]!));
  }
  const counts = { span: 0, 'har-entry': 0, beacon: 0 };
  return spans
    .sort((a, b) => a.row - b.row)
    .map(({ row, trace, type }) => ({ row, trace, id: `${type}-${++counts[type]}`, isHar: type === 'har-entry' }));
}

/** For a HAR entry or a beacon that joined no trace. Beside a sample of traces, an entry that names none may belong to one left out. */
function isChosen({ store, excerpt, counts }: Input, trace: number, id: string, linkedTraceId?: string): boolean {
  const mayBeOfAnother =
    linkedTraceId === undefined && counts.spans > 0 && store.span(store.rowsOf(trace)[0]!).type === 'har-entry';
  if (excerpt.sample !== undefined && mayBeOfAnother) return false;
  return isSampled(excerpt, linkedTraceId ?? id) && isInTime(excerpt, store.traceEpochMs(trace));
}

/** Yields now and then, so that a caller can report progress and stop. */
export function* buildSetInSteps(input: Input, config: Config = DEFAULT_CONFIG): Generator<void, TraceSet> {
  const { store } = input;
  const records = recordsWithoutIds(store);
  const har = new HarIndex(
    store,
    config,
    records.flatMap(({ row, isHar }) => (isHar ? row : [])),
  );
  const notes = new Notes();
  const shared = {
    ledgers: new LedgerTable(),
    metrics: new MetricTable(),
    labeller: new Labeller(config),
    producers: new ProducerTally(),
  };
  const cutting = {
    store,
    config,
    pushed: har.pushed,
    handOffs: new HandOffs(store, (trace) => forestOf(store, trace, config)),
  };
  const all: Record<Milestone, StoredRequest>[] = [];
  const marks = noMarks();
  const withoutRequest = new CallsWithoutRequest();
  let simulated = false;
  /** Placing a tree that is most of its set again would take as long as opening did, so that one is kept. */
  let largest: PlacedTree | undefined;

  const add = (turn: Turn) => {
    har.attach(turn);
    const tree = placeTree(turn, config, notes);
    const readings = readRequest(tree, config);
    const { earliest } = readings['first-content'];
    if (earliest.wait.overrunMs > JITTER_MS) notes.problem('overrun', tree.root.span);
    if (earliest.answer && hasImpossibleSignal(earliest.answer.call))
      notes.problem('lateMark', earliest.answer.call.node.span);
    all.push(recordsOf(readings, config, shared));
    withoutRequest.add(tree);
    if (2 * tree.nodes.length > store.rowCount) largest = tree;
    for (const { key, exact } of marksOf(earliest)) marks[key][exact ? 'exact' : 'bounded']++;
    simulated ||= turn.root.span.resource.get('ttft.simulated') === true;
  };
  const lone: Turn[] = [];
  for (let trace = 0; trace < store.traceCount; trace++) {
    if (!store.hasTraceId(trace)) continue;
    const turns = turnsOf(cutting, trace, '', notes);
    for (const turn of turns) har.claim(turn, turn.id === turn.traceId);
    for (const turn of turns) {
      if (isLoneRequest(turn.root) && turn.rootRows.length === 1) lone.push(turn);
      else add(turn);
    }
    if (trace % TRACES_PER_PAUSE === 0) yield;
  }
  const repeated = withoutRequest.enclosed(lone.map(({ root }) => root));
  for (const turn of lone) {
    if (repeated.has(turn.root)) notes.problem('loneRequest', turn.root.span);
    else add(turn);
    yield;
  }
  const tracedCount = all.length;
  for (const { row, trace, id } of records) {
    if (!har.isJoined(row) && isChosen(input, trace, id, har.linkedTraceId(row)))
      turnsOf(cutting, trace, id, notes).forEach(add);
    yield;
  }
  const unsorted = all.map((both) => both['first-content']);
  const [traced, entries] = [unsorted.slice(0, tracedCount), unsorted.slice(tracedCount)];
  const hasBothKinds = input.counts.spans > 0 && input.counts.harEntries > 0;
  const joins = { ...har.counts, unjoined: hasBothKinds ? entries.filter(({ llm }) => llm).length : 0 };

  shared.labeller.prune();
  // The sort is stable, and traces come in an order that does not depend on the files'.
  all.sort((a, b) => (a['first-content'].startEpochMs ?? 0) - (b['first-content'].startEpochMs ?? 0));
  const common = {
    input,
    config,
    problems: [...input.problems, ...notes.problems(input), ...doubleCounts(input, traced, entries, joins)],
    sources: { producers: shared.producers.totals(), marks, joins, clockOffsets: notes.clockOffsets() },
    simulated,
    at: (milestone: Milestone): TraceSet => sets[MILESTONES.indexOf(milestone)]!,
    treeOf({ id, rootRows }: RequestRecord) {
      if (largest?.id === id) return largest;
      const turns = turnsOf(cutting, store.span(rootRows[0]!).trace, id.replace(/\.\d+$/, ''));
      const turn = { ...turns.find((one) => one.id === id)!, rootRows: [...rootRows] };
      har.attach(turn);
      return placeTree(turn, config);
    },
  };
  const sets = MILESTONES.map((milestone) => {
    const requests = all.map((both, index) => Object.assign(both[milestone], { index }));
    numberTurns(requests);
    return { ...common, milestone, requests };
  });
  return common.at('first-content');
}

export function buildSet(input: Input, config: Config = DEFAULT_CONFIG): TraceSet {
  const steps = buildSetInSteps(input, config);
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** One request laid out for drawing, up to the set's milestone. */
export function timelineOf(set: TraceSet, request: RequestRecord): Timeline {
  const readings = readRequest(set.treeOf(request), set.config);
  return layOut(readings[set.milestone].earliest, readings.loop);
}
