/**
 * Work that passes through a queue. A consumer belongs to the request whose producer it links to or descends from, and
 * a batch's consumer to several.
 */
import { addTo, cached, groupInto } from '../../lists';
import { pullsMessage, sendsMessage, takesMessage } from '../../producers/conventions/messaging';
import type { Span, SpanStore } from '../../store/types';
import { clockOf, shareMachine } from './clocks';
import { detach, link, preorder, type DraftNode, type HandOff } from './node';

/** Quartz clocks drift apart by less than this, even with nothing to correct them. */
const MOST_DRIFT = 100e-6;
/** Batches that feed further batches would otherwise put most of a set into every request. */
const MOST_CONSUMERS = 200;

/** One message, by the rows of the spans that sent it and took it. */
interface Message {
  readonly producer: number;
  readonly consumer: number;
  readonly handOff: { -readonly [K in keyof HandOff]: HandOff[K] };
  /** On a pull: when it had the message, from its start. */
  readonly takenMs: number;
}

/** A message between two clocks. `apparentMs` holds their offset, so only differences of it mean anything. */
interface Crossing {
  readonly message: Message;
  readonly clocks: string;
  readonly sentEpochMs: number;
  readonly apparentMs: number;
}

/**
 * No message arrives before it is sent, so one that seems to wait 4 s longer than another between the same two clocks
 * waited at least 4 s, less what the clocks can have drifted in between. The offset itself cancels.
 */
function boundWaits(crossings: Crossing[]): void {
  crossings.sort((a, b) => a.sentEpochMs - b.sentEpochMs);
  for (const inOrder of [crossings, crossings.toReversed()]) {
    let [offsetMs, lastEpochMs] = [Infinity, inOrder[0]!.sentEpochMs];
    for (const { message, sentEpochMs, apparentMs } of inOrder) {
      offsetMs = Math.min(offsetMs + MOST_DRIFT * Math.abs(sentEpochMs - lastEpochMs), apparentMs);
      lastEpochMs = sentEpochMs;
      message.handOff.waitMs = Math.max(message.handOff.waitMs, apparentMs - offsetMs);
    }
  }
}

function copyOf(top: DraftNode): DraftNode {
  const copies = new Map<DraftNode, DraftNode>();
  for (const node of preorder(top)) {
    const copy = { ...node, parent: null, recordedParent: null, children: [] };
    copies.set(node, copy);
    if (node !== top) link(copies.get(node.parent!)!, copy);
  }
  return copies.get(top)!;
}

export class HandOffs {
  private readonly byProducer = new Map<number, Message[]>();
  private readonly byConsumer = new Map<number, Message[]>();
  /** By trace: the consumers that are not to stay below their recorded parents. */
  private readonly consumerRows = new Map<number, Set<number>>();
  /** The traces whose requests depend on other traces. */
  readonly involved = new Set<number>();
  private readonly keptConsumers = new Map<number, Map<number, DraftNode>>();
  private traceOfId: Map<string | null, number> | undefined;
  private readonly rowsById = new Map<number, Map<string, number>>();

  constructor(
    private readonly store: SpanStore,
    private readonly forestOf: (trace: number) => DraftNode[],
  ) {
    const crossings: Crossing[] = [];
    const spans = store.handOffRows().map((row) => store.span(row));
    // Where a pull and the processing of its message both link to the producer, the processing is the consumer.
    const processed = new Set(
      spans.flatMap((span) => (pullsMessage(span) ? [] : span.links.map(({ spanId }) => spanId))),
    );
    for (const span of spans) {
      if (pullsMessage(span) && span.links.some(({ spanId }) => processed.has(spanId))) continue;
      const producers = this.producersOf(span).filter((producer) => !this.descendsFrom(producer, span.row));
      for (const producer of producers) this.add(producer, span, crossings);
      // One whose producer is not in the files is no part of the loop that polled for it.
      if (producers.length > 0 || (span.kind === 'consumer' && span.links.length > 0)) {
        cached(this.consumerRows, span.trace, () => new Set<number>()).add(span.row);
        this.involved.add(span.trace);
      }
    }
    for (const group of groupInto(crossings, ({ clocks }) => clocks).values()) boundWaits(group);
    this.traceOfId = undefined;
    this.rowsById.clear();
  }

  /** Moves every consumer below its producers: out of this trace's trees, and into them from other traces. */
  rearrange(trace: number, roots: DraftNode[]): DraftNode[] {
    if (!this.involved.has(trace)) return roots;
    const own = this.takeConsumers(trace, roots);
    const tops = [...new Set([...roots, ...own.values()])].filter(
      (node) => node.missing || !this.byConsumer.has(node.span.row),
    );
    for (const top of tops)
      this.attachConsumers(top, (row, from) => (from === trace ? own : this.consumersIn(from)).get(row));
    return tops.filter((top) => !top.missing || top.children.length > 0);
  }

  private attachConsumers(top: DraftNode, find: (row: number, trace: number) => DraftNode | undefined): void {
    const attached = new Set<number>();
    const pending = preorder(top);
    for (const node of pending) {
      for (const { consumer, handOff, takenMs } of node.missing ? [] : (this.byProducer.get(node.span.row) ?? [])) {
        const found = find(consumer, this.store.span(consumer).trace);
        if (!found || attached.has(consumer) || attached.size === MOST_CONSUMERS) continue;
        attached.add(consumer);
        const copy = Object.assign(copyOf(found), { handOff, remote: true, awaited: false });
        if (takenMs > 0) copy.facts = { ...copy.facts, waitStart: { atMs: takenMs, exact: true } };
        link(node, copy);
        for (const below of preorder(copy)) pending.push(below);
      }
    }
  }

  private takeConsumers(trace: number, roots: readonly DraftNode[]): Map<number, DraftNode> {
    const rows = this.consumerRows.get(trace);
    const consumers = roots
      .flatMap((root) => preorder(root))
      .filter((node) => !node.missing && rows?.has(node.span.row));
    detach(consumers);
    return new Map(consumers.map((node) => [node.span.row, node]));
  }

  /** A worker may put all its jobs into one trace, which is then built only once. */
  private consumersIn(trace: number): Map<number, DraftNode> {
    const build = () => this.takeConsumers(trace, this.forestOf(trace));
    return this.consumerRows.get(trace)!.size > 1 ? cached(this.keptConsumers, trace, build) : build();
  }

  private producersOf(span: Span): Span[] {
    const isConsumer = takesMessage(span);
    const linked = span.links
      .flatMap(({ traceId, spanId }) => this.find(traceId, spanId) ?? [])
      .filter((target) => isConsumer || sendsMessage(target));
    if (linked.length > 0 || span.parentRow < 0) return linked;
    const parent = this.store.span(span.parentRow);
    const isElsewhere = clockOf({ span }) !== clockOf({ span: parent });
    if (sendsMessage(parent)) return isConsumer || isElsewhere ? [parent] : [];
    return span.kind === 'consumer' && span.links.length === 0 && !takesMessage(parent) ? [parent] : [];
  }

  private find(traceId: string, spanId: string): Span | undefined {
    const { store } = this;
    this.traceOfId ??= new Map(Array.from({ length: store.traceCount }, (_, trace) => [store.traceId(trace), trace]));
    const trace = this.traceOfId.get(traceId);
    if (trace === undefined) return undefined;
    const rows = cached(
      this.rowsById,
      trace,
      () => new Map(store.rowsOf(trace).map((row) => [store.span(row).id, row])),
    );
    return rows.has(spanId) ? store.span(rows.get(spanId)!) : undefined;
  }

  /** Links may run in a circle, which would leave its spans in no request. */
  private descendsFrom(span: Span, row: number): boolean {
    const seen = new Set([span.row]);
    for (const above of seen) {
      const senders = this.byConsumer.get(above)?.map(({ producer }) => producer);
      for (const next of senders ?? [this.store.span(above).parentRow]) if (next >= 0) seen.add(next);
    }
    return seen.has(row);
  }

  private add(producer: Span, consumer: Span, crossings: Crossing[]): void {
    const epochMsOf = (span: Span) => (this.store.traceEpochMs(span.trace) ?? 0) + span.startMs;
    const takenMs = pullsMessage(consumer) ? this.workStartMs(consumer) : 0;
    const sinceStartMs = epochMsOf(consumer) + takenMs - epochMsOf(producer);
    const clocks = [producer, consumer].map((span) => clockOf({ span }));
    const exact = clocks[0] === clocks[1] || shareMachine(producer, consumer);
    const lengthMs = producer.endMs - producer.startMs;
    // A send span ends with the broker's receipt, by when the consumer may have begun. Any other span sent it at some time.
    const sentMs = exact ? Math.max(0, Math.min(lengthMs, sinceStartMs)) : 0;
    const handOff = { sentMs, waitMs: exact ? Math.max(0, sinceStartMs - sentMs) : 0, exact };
    const message = { producer: producer.row, consumer: consumer.row, handOff, takenMs };
    if (!exact)
      crossings.push({
        message,
        clocks: clocks.join('\n'),
        sentEpochMs: epochMsOf(producer),
        apparentMs: sinceStartMs,
      });
    addTo(this.byProducer, producer.row, message);
    addTo(this.byConsumer, consumer.row, message);
    this.involved.add(producer.trace);
  }

  /** A pull had its message by the start of its first child, or else by its end. */
  private workStartMs(pull: Span): number {
    const { store } = this;
    const row = store.rowsOf(pull.trace).find((one) => one > pull.row && store.span(one).parentRow === pull.row);
    return Math.max(0, (row === undefined ? pull.endMs : store.span(row).startMs) - pull.startMs);
  }
}
