/** Rebuilds a store's traces into requests. When the files grow, it rebuilds only the traces that have changed. */
import type { Config } from '../config/schema';
import { MILESTONES, type Milestone, type RequestRecord } from '../model/request';
import { seriesOf } from '../series';
import { seriesProblems } from '../series/overlap';
import { isInTime, isSampled } from '../store/excerpt';
import type { Input, SpanStore } from '../store/types';
import { doubleCounts } from './double-counts';
import { IdFolding } from './id-folding';
import { Labeller } from './labeller';
import { LedgerTable } from './ledger-table';
import { hasImpossibleSignal } from './ledger/model-call';
import { JITTER_MS } from './ledger/wait';
import { labelsOfRuns, loadRequestOf, loadTestProblems, type RunLabels } from './load-test';
import { CallsWithoutRequest, isLoneRequest } from './lone-requests';
import { marksOf, noMarks } from './marks';
import { MetricTable } from './metric-table';
import { ProducerTally } from './producer-tally';
import { readRequest } from './readings';
import type { Rebuilt } from './rebuild';
import { recordsOf, type StoredRequest } from './record';
import type { TraceSet } from './trace-set';
import { forestOf } from './tree/forest';
import { HandOffs } from './tree/hand-offs';
import { HarIndex } from './tree/join';
import { Notes } from './tree/notes';
import { placeTree, type PlacedTree } from './tree/placed-tree';
import { turnsOf, type Cutting, type Turn } from './tree/turns';

const TRACES_PER_PAUSE = 16;

/** One request at both milestones, with the trace that it was cut from. */
type Entry = Record<Milestone, StoredRequest> & { readonly trace: number };

/** One state of the files, and what it takes to make trees from it. */
interface Source extends Cutting {
  readonly input: Input;
  readonly har: HarIndex;
  readonly records: ReturnType<typeof recordsWithoutIds>;
  readonly runLabels: readonly RunLabels[];
}

/** HAR entries, beacons and load generators' requests, in the order of their files, each with an id made from its place there. */
function recordsWithoutIds(store: SpanStore): { row: number; trace: number; id: string; isHar: boolean }[] {
  const spans = [];
  for (let trace = 0; trace < store.traceCount; trace++) {
    if (!store.hasTraceId(trace)) spans.push(store.span(store.rowsOf(trace)[0]!));
  }
  const counts = { span: 0, 'har-entry': 0, beacon: 0, 'load-test': 0 };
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

function sourceOf(input: Input, config: Config): Source {
  const { store } = input;
  const records = recordsWithoutIds(store);
  const har = new HarIndex(
    store,
    config,
    records.flatMap(({ row, isHar }) => (isHar ? row : [])),
  );
  const handOffs = new HandOffs(store, (trace) => forestOf(store, trace, config));
  return { input, store, config, records, har, pushed: har.pushed, handOffs, runLabels: labelsOfRuns(input.loadRuns) };
}

function treeIn(source: Source, { id, rootRows }: RequestRecord): PlacedTree {
  const turns = turnsOf(source, source.store.span(rootRows[0]!).trace, id.replace(/\.\d+$/, ''));
  const turn = { ...turns.find((one) => one.id === id)!, rootRows: [...rootRows] };
  source.har.attach(turn);
  return placeTree(turn, source.config);
}

export class SetBuilder {
  private entries: Entry[] = [];
  private readonly shared;
  private readonly notes = new Notes();
  private readonly marks = noMarks();
  private readonly withoutRequest = new CallsWithoutRequest();
  /** Whether these count depends on the other traces. */
  private loneTraces: number[] = [];
  private simulated = false;
  /** Placing a tree that is most of its set again would take as long as opening did, so that one is kept. */
  private largest: PlacedTree | undefined;
  /** That of the last set built. Undefined while one is being built, and for good if that is cancelled. */
  private source: Source | undefined;

  constructor(private readonly config: Config) {
    const [labeller, producers] = [new Labeller(config), new ProducerTally()];
    this.shared = { ledgers: new LedgerTable(), metrics: new MetricTable(), labeller, producers };
  }

  /** A HAR entry may join any trace, and a new run may rename the others, so a set with either is built anew. */
  canContinue({ keptTraceCount, counts, loadRuns }: Input, config: Config): boolean {
    const { source } = this;
    const isSameSetting = JSON.stringify(config) === JSON.stringify(this.config);
    return (
      source !== undefined &&
      keptTraceCount === source.store.traceCount &&
      counts.harEntries + loadRuns.length === 0 &&
      isSameSetting
    );
  }

  /** Yields now and then. The new set takes over the last one's records, so that one is not to be used afterwards. */
  *build(input: Input): Generator<void, TraceSet> {
    const [earlier, source] = [this.source, sourceOf(input, this.config)];
    const { store, har, records } = source;
    this.source = undefined;
    const firstNew = earlier?.store.traceCount ?? 0;
    const stale = earlier ? yield* this.dropStale(earlier, source) : [];
    const traces = [...stale, ...Array.from({ length: store.traceCount - firstNew }, (_, at) => firstNew + at)];
    yield* this.addTraces(
      source,
      traces.filter((trace) => store.hasTraceId(trace) && !store.replacedTraces.has(trace)),
    );

    const tracedCount = this.entries.length;
    for (const { row, trace, id } of records) {
      if (trace < firstNew || har.isJoined(row) || !isChosen(input, trace, id, har.linkedTraceId(row))) continue;
      this.notes.trace = trace;
      for (const turn of turnsOf(source, trace, id, this.notes)) this.add(source, turn, trace);
      yield;
    }
    return this.finish(source, tracedCount);
  }

  /** Takes out the requests of the traces that have changed, or that depend on others. Returns those traces. */
  private *dropStale(earlier: Source, source: Source): Generator<void, number[]> {
    const replaced = [...source.store.replacedTraces].filter((trace) => !earlier.store.replacedTraces.has(trace));
    const dependent = [...this.loneTraces, ...earlier.handOffs.involved, ...source.handOffs.involved];
    const stale = new Set([...replaced, ...dependent].filter((trace) => trace < earlier.store.traceCount));
    for (const entry of this.entries.filter(({ trace }) => stale.has(trace))) {
      const tree = treeIn(earlier, entry['first-content']);
      this.countMarks(readRequest(tree, this.config)['first-content'].earliest, -1);
      this.shared.producers.remove(tree.nodes);
      this.shared.labeller.release(entry['first-content'].labels);
      yield;
    }
    for (const trace of stale) this.notes.forget(trace);
    this.entries = this.entries.filter(({ trace }) => !stale.has(trace));
    this.largest = undefined;
    return [...stale];
  }

  private *addTraces(source: Source, traces: readonly number[]): Generator<void> {
    const lone: { turn: Turn; trace: number }[] = [];
    for (const trace of traces) {
      this.notes.trace = trace;
      const turns = turnsOf(source, trace, '', this.notes);
      for (const turn of turns) source.har.claim(turn, turn.id === turn.traceId);
      for (const turn of turns) {
        if (isLoneRequest(turn.root) && turn.rootRows.length === 1) lone.push({ turn, trace });
        else this.add(source, turn, trace);
      }
      if (trace % TRACES_PER_PAUSE === 0) yield;
    }
    const repeated = this.withoutRequest.enclosed(lone.map(({ turn }) => turn.root));
    for (const { turn, trace } of lone) {
      this.notes.trace = trace;
      if (repeated.has(turn.root)) this.notes.problem('loneRequest', turn.root.span);
      else this.add(source, turn, trace);
      yield;
    }
    this.loneTraces = lone.map(({ trace }) => trace);
  }

  private add({ har, store, input, runLabels }: Source, turn: Turn, trace: number): void {
    const { config, notes } = this;
    har.attach(turn);
    const tree = placeTree(turn, config, notes);
    const readings = readRequest(tree, config);
    const { earliest } = readings['first-content'];
    const { wait, answer } = earliest;
    if (wait.overrunMs > JITTER_MS) notes.problem('overrun', tree.root.span);
    if (answer && hasImpossibleSignal(answer.call)) notes.problem('lateMark', answer.call.node.span);
    const load = tree.root.facts.loadTest && {
      request: loadRequestOf(tree, input.loadRuns),
      labels: runLabels[tree.root.facts.loadTest.run]!,
    };
    this.entries.push(Object.assign(recordsOf(readings, config, this.shared, load), { trace }));
    this.withoutRequest.add(tree);
    this.countMarks(earliest, 1);
    if (2 * tree.nodes.length > store.rowCount) this.largest = tree;
    this.simulated ||= turn.root.span.resource.get('ttft.simulated') === true;
  }

  private countMarks(rebuilt: Rebuilt, change: 1 | -1): void {
    for (const { key, exact } of marksOf(rebuilt)) this.marks[key][exact ? 'exact' : 'bounded'] += change;
  }

  private foldIds(): IdFolding {
    const uses = new Map<string, number>();
    this.shared.ledgers.countNames(uses);
    for (const entry of this.entries) {
      const { name, laterSteps } = entry['first-content'];
      uses.set(name, (uses.get(name) ?? 0) + 1);
      for (const { label } of laterSteps) uses.set(label, (uses.get(label) ?? 0) + 1);
    }
    const folding = new IdFolding(uses);
    this.shared.ledgers.fold(folding);
    this.shared.labeller.prune(folding);
    return folding;
  }

  /** The entries from `tracedCount` on are HAR entries and beacons that joined no trace. */
  private finish(source: Source, tracedCount: number): TraceSet {
    const { input, har } = source;
    const { config, entries, notes, largest, simulated } = this;
    const unsorted = entries.map((entry) => entry['first-content']);
    const [traced, untraced] = [unsorted.slice(0, tracedCount), unsorted.slice(tracedCount)];
    const hasBothKinds = input.counts.spans > 0 && input.counts.harEntries > 0;
    const joins = { ...har.counts, unjoined: hasBothKinds ? untraced.filter(({ llm }) => llm).length : 0 };
    const folding = this.foldIds();
    // The sort is stable, and traces come in an order that does not depend on the files'.
    entries.sort((a, b) => (a['first-content'].startEpochMs ?? 0) - (b['first-content'].startEpochMs ?? 0));
    const turnCounts = new Map<string, number>();
    entries.forEach((entry, index) => {
      const { session, llm } = entry['first-content'];
      const turn = session !== null && llm ? (turnCounts.get(session) ?? 0) + 1 : null;
      if (turn !== null) turnCounts.set(session!, turn);
      for (const milestone of MILESTONES) entry[milestone].settle(index, turn, folding);
    });

    const series = seriesOf(input.series, config);
    const common = {
      input,
      config,
      series,
      problems: [
        ...input.problems,
        ...notes.problems(input),
        ...doubleCounts(input, traced, untraced, joins),
        ...loadTestProblems(input, traced),
        ...seriesProblems(series, unsorted),
      ],
      sources: {
        producers: this.shared.producers.totals(),
        marks: structuredClone(this.marks),
        joins,
        clockOffsets: notes.clockOffsets(),
      },
      simulated,
      folding,
      builder: this,
      at: (milestone: Milestone): TraceSet => sets[MILESTONES.indexOf(milestone)]!,
      treeOf: (request: RequestRecord) => (largest?.id === request.id ? largest : treeIn(source, request)),
    };
    const sets = MILESTONES.map((milestone) => ({
      ...common,
      milestone,
      requests: entries.map((entry) => entry[milestone]),
    }));
    this.source = source;
    return common.at('first-content');
  }
}
