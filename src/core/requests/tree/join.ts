/** Gives HAR entries to the traces of the same requests, so that no request counts twice. */
import type { Config } from '../../config/schema';
import { addTo } from '../../lists';
import type { Sources } from '../../model/sources';
import { firstText } from '../../producers/values';
import type { SpanStore } from '../../store/types';
import { isServer, lengthOf, link, nodeAt, preorder, type DraftNode } from './node';
import { PushedAnswers } from './pushed-answers';
import type { Turn } from './turns';

type JoinKind = Exclude<keyof Sources['joins'], 'unjoined'>;

/** A HAR gives each entry's start in whole milliseconds, and takes it a little apart from its timings. */
const HAR_ROUNDING_MS = 5;

interface Entry {
  readonly row: number;
  readonly isTurn: boolean;
  readonly link: DraftNode['facts']['traceLink'];
  preflightRow?: number;
}

export class HarIndex {
  readonly counts: Record<JoinKind, number> = { traceparent: 0, requestId: 0, responseId: 0 };
  readonly pushed: PushedAnswers;
  private readonly entries = new Map<number, Entry>();
  private readonly byTrace = new Map<string, Entry[]>();
  private readonly byId = new Map<string, Entry[]>();
  private readonly joined = new Set<number>();

  constructor(
    private readonly store: SpanStore,
    private readonly config: Config,
    rows: readonly number[],
  ) {
    const nodes = rows.map((row) => nodeAt(store, row, config));
    this.pushed = new PushedAnswers(nodes, config);
    if (rows.length === 0) return;
    const traceIds = new Set(Array.from({ length: store.traceCount }, (_, trace) => store.traceId(trace)));
    for (const { span, facts } of nodes) {
      const entry: Entry = { row: span.row, isTurn: facts.isTurn === true, link: facts.traceLink };
      this.entries.set(span.row, entry);
      if (entry.link && traceIds.has(entry.link.traceId)) addTo(this.byTrace, entry.link.traceId, entry);
      else {
        for (const id of new Set(facts.requestIds)) addTo(this.byId, `requestId ${id}`, entry);
        if (facts.responseId) addTo(this.byId, `responseId ${facts.responseId}`, entry);
      }
    }
    this.pairPreflights(nodes);
  }

  linkedTraceId(row: number): string | undefined {
    return this.entries.get(row)?.link?.traceId;
  }

  isJoined(row: number): boolean {
    return this.joined.has(row);
  }

  /** Finds the turn's entries: by the trace context that they name, else by a request or response id. */
  claim(turn: Turn, isOnlyTurn: boolean): void {
    if (this.entries.size === 0) return;
    const nodes = preorder(turn.root);
    const take = (entry: Entry, kind: JoinKind) => {
      if (this.joined.has(entry.row)) return;
      this.joined.add(entry.row);
      this.counts[kind]++;
      turn.rootRows.push(entry.row);
    };
    const linked = this.byTrace.get(turn.traceId ?? '') ?? [];
    const ids = new Set(linked.length > 0 ? [turn.root.span.parentId, ...nodes.map((node) => node.span.id)] : []);
    for (const entry of linked) if (ids.has(entry.link!.spanId)) take(entry, 'traceparent');
    // The span that it names may be missing, with the rest of its trace still there.
    const turns = linked.filter((entry) => entry.isTurn);
    const sole = linked.length === 1 ? linked[0] : turns.length === 1 ? turns[0] : undefined;
    if (isOnlyTurn && sole) take(sole, 'traceparent');
    if (turn.rootRows.length > 1) return;

    for (const kind of ['requestId', 'responseId'] as const) {
      const keys = nodes.flatMap((node) => (kind === 'requestId' ? node.facts.requestIds : responseIdOf(node)) ?? []);
      // An id that several entries share identifies none of them.
      const match = keys.map((key) => this.byId.get(`${kind} ${key}`)).find((entries) => entries?.length === 1);
      if (match) return take(match[0]!, kind);
    }
  }

  /** Puts the turn's entries into its tree: above the server, or beside the client span of the same exchange. */
  attach(turn: Turn): void {
    if (turn.root.span.type === 'har-entry') return this.attachPreflight(this.pushed.apply(turn.root));
    for (const row of turn.rootRows.slice(1)) {
      const entry = this.pushed.apply(nodeAt(this.store, row, this.config));
      const twin = twinOf(entry, turn.root);
      if (twin) {
        twin.twin ??= entry;
        Object.assign(entry, { startMs: twin.startMs, endMs: twin.startMs + lengthOf(entry), awaited: false });
        link(twin, entry);
      } else {
        link(entry, turn.root);
        turn.root.remote = true;
        turn.root = entry;
      }
      this.attachPreflight(entry);
    }
  }

  private attachPreflight(entry: DraftNode): void {
    const row = this.entries.get(entry.span.row)?.preflightRow;
    if (row === undefined) return;
    const preflight = nodeAt(this.store, row, this.config);
    const startMs = entry.startMs + Math.max(0, preflight.epochMs! - entry.epochMs!);
    preflight.facts.role = 'cors-preflight';
    link(entry, Object.assign(preflight, { startMs, endMs: startMs + lengthOf(preflight), awaited: false }));
  }

  /** A CORS preflight is an entry of its own, and its time lies in the `blocked` phase of the request that it held up. */
  private pairPreflights(nodes: readonly DraftNode[]): void {
    const keyOf = ({ span, facts }: DraftNode) => `${span.file} ${facts.http?.host}${facts.http?.route}`;
    const preflights = new Map<string, DraftNode[]>();
    for (const node of nodes) if (node.facts.http?.method === 'OPTIONS') addTo(preflights, keyOf(node), node);
    for (const node of nodes) {
      const blockedMs = node.facts.isTurn ? node.facts.network?.dnsStartMs : undefined;
      if (!blockedMs) continue;
      const candidates = preflights.get(keyOf(node)) ?? [];
      const at = candidates.findIndex((preflight) => {
        const offsetMs = preflight.epochMs! - node.epochMs!;
        return offsetMs >= -HAR_ROUNDING_MS && offsetMs + lengthOf(preflight) <= blockedMs + HAR_ROUNDING_MS;
      });
      if (at >= 0) this.entries.get(node.span.row)!.preflightRow = candidates.splice(at, 1)[0]!.span.row;
    }
  }
}

const responseIdOf = ({ span, facts }: DraftNode) => facts.responseId ?? firstText(span, facts.responseIdKeys ?? []);

/** The span that is the same exchange as the entry, or undefined where the entry is the caller of the whole tree. */
function twinOf(entry: DraftNode, root: DraftNode): DraftNode | undefined {
  const nodes = preorder(root).filter((node) => node.span.type === 'span' && !node.missing);
  const named = nodes.find((node) => node.span.id === entry.facts.traceLink?.spanId);
  if (named && !isServer(named)) return named;
  if (named?.remote) return named.parent!.span.type === 'span' && !isServer(named.parent!) ? named.parent! : undefined;
  const outgoing = nodes.filter((node) => node.span.kind === 'client' && node.facts.http);
  const inBrowser = outgoing.find((node) => node.facts.inBrowser && node.children.some((child) => child.remote));
  if (inBrowser) return inBrowser;
  // A recording of the application's own call to the model is too short to hold the application's whole request.
  const isInnerCall = entry.facts.http?.toModel && !root.facts.http?.toModel && lengthOf(entry) < lengthOf(root);
  const call = nodes.findLast((node) => entry.facts.responseId && responseIdOf(node) === entry.facts.responseId);
  if (root.span.type === 'har-entry') return root;
  return isInnerCall ? call : undefined;
}
