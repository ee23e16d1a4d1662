/** From a store of spans to requests with their ledgers. */
import { DEFAULT_CONFIG, type Config } from '../config/schema';
import type { RequestRecord } from '../model/request';
import type { Timeline } from '../model/timeline';
import { isInTime, isSampled } from '../store/excerpt';
import type { Input, SpanStore } from '../store/types';
import { doubleCounts } from './double-counts';
import { firstContentOf } from './end-point';
import { hasImpossibleSignal } from './ledger/model-call';
import { Labeller } from './labeller';
import { LedgerTable } from './ledger-table';
import { marksOf, noMarks } from './marks';
import { MetricTable } from './metric-table';
import { ProducerTally } from './producer-tally';
import { rebuild } from './rebuild';
import { StoredRequest } from './record';
import { layOut } from './timeline';
import type { TraceSet } from './trace-set';
import { placeTree, type PlacedTree } from './tree/placed-tree';
import { HarIndex } from './tree/join';
import { Notes } from './tree/notes';
import { turnsOf, type Turn } from './tree/turns';

const TRACES_PER_PAUSE = 16;

/** A callee that claims this much more than its caller waited is worth a warning. Less is the clocks' jitter. */
const OVERRUN_WARNING_MS = 25;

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
  const requests: StoredRequest[] = [];
  const marks = noMarks();
  let simulated = false;
  /** Placing a tree that is most of its set again would take as long as opening did, so that one is kept. */
  let largest: PlacedTree | undefined;

  const add = (turn: Turn) => {
    har.attach(turn);
    const tree = placeTree(turn, config, notes);
    const rebuilt = rebuild(tree, firstContentOf(tree, config));
    const { wait, answer } = rebuilt;
    if (wait.overrunMs > OVERRUN_WARNING_MS) notes.problem('overrun', tree.root.span);
    if (answer && hasImpossibleSignal(answer.call)) notes.problem('lateMark', answer.call.node.span);
    requests.push(new StoredRequest(rebuilt, shared));
    if (2 * tree.nodes.length > store.rowCount) largest = tree;
    for (const { key, exact } of marksOf(rebuilt)) marks[key][exact ? 'exact' : 'bounded']++;
    simulated ||= turn.root.span.resource.get('ttft.simulated') === true;
  };
  for (let trace = 0; trace < store.traceCount; trace++) {
    if (!store.hasTraceId(trace)) continue;
    const turns = turnsOf(store, trace, config, '', notes);
    for (const turn of turns) har.claim(turn, turn.id === turn.traceId);
    turns.forEach(add);
    if (trace % TRACES_PER_PAUSE === 0) yield;
  }
  const tracedCount = requests.length;
  for (const { row, trace, id } of records) {
    if (!har.isJoined(row) && isChosen(input, trace, id, har.linkedTraceId(row)))
      turnsOf(store, trace, config, id, notes).forEach(add);
    yield;
  }
  const [traced, entries] = [requests.slice(0, tracedCount), requests.slice(tracedCount)];
  const hasBothKinds = input.counts.spans > 0 && input.counts.harEntries > 0;
  const joins = { ...har.counts, unjoined: hasBothKinds ? entries.filter(({ llm }) => llm).length : 0 };

  shared.labeller.prune();
  // The sort is stable, and traces come in an order that does not depend on the files'.
  requests.sort((a, b) => (a.startEpochMs ?? 0) - (b.startEpochMs ?? 0));
  requests.forEach((request, index) => (request.index = index));
  return {
    input,
    config,
    requests,
    problems: [...input.problems, ...notes.problems(input), ...doubleCounts(input, traced, entries, joins)],
    sources: {
      producers: shared.producers.totals(),
      marks,
      joins,
      clockOffsets: notes.clockOffsets(),
    },
    simulated,
    treeOf({ id, rootRows }) {
      if (largest?.id === id) return largest;
      const turns = turnsOf(store, store.span(rootRows[0]!).trace, config, id.replace(/\.\d+$/, ''));
      const turn = { ...turns.find((one) => one.id === id)!, rootRows: [...rootRows] };
      har.attach(turn);
      return placeTree(turn, config);
    },
  };
}

export function buildSet(input: Input, config: Config = DEFAULT_CONFIG): TraceSet {
  const steps = buildSetInSteps(input, config);
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

export function timelineOf(set: TraceSet, request: RequestRecord): Timeline {
  const tree = set.treeOf(request);
  return layOut(rebuild(tree, firstContentOf(tree, set.config)));
}
