/** Many requests' spans, merged by the path of labels that leads to each. */
import { cached } from '../../core/lists';
import type { RequestRecord, Requests, SliceKey } from '../../core/model/request';
import type { Timeline, TimelineRow } from '../../core/model/timeline';
import { INPUT_EVENTS } from '../../core/producers/conventions/browser';
import { timelineOf } from '../../core/requests';
import { message, type Text } from '../../core/text/message';
import { rowName } from '../../core/views/waterfall';
import type { Queries } from '../../protocol';
import type { Params } from '../../protocol/channel';
import type { CallTree } from '../../protocol/replies';
import { preferringModelCalls, type Explorer } from './explorer';
import { rowsIn } from './lists';
import { requestsOf } from './selection';
import { sampleWithin } from './usual-times';

/** Enough for steady means, and few enough to merge in about a second. */
const SAMPLE = { requests: 3000, spans: 100_000 };

/** Its figures are sums over all the merged requests. */
export class MergedStep {
  readonly children = new Map<string, MergedStep>();
  slices: readonly SliceKey[] = [];
  requests = 0;
  calls = 0;
  durationMs = 0;
  selfMs = 0;
  ownCriticalMs = 0;
  criticalMs = 0;
  /** Its place among its siblings, from 0 for the first to 1 for the last. */
  place = 0;
  largestCriticalMs = 0;
  worst = { ms: -1, requestId: '' };
  lastRequest: RequestRecord | undefined;

  constructor(
    readonly key: string,
    readonly depth: number,
    readonly name: Text,
    readonly service: string | null,
  ) {}

  child(row: TimelineRow): MergedStep {
    const { service, round } = row;
    // Enter and the Send button start the same work, which two roots would split in two.
    const isInput = row.parent < 0 && INPUT_EVENTS.test(row.label);
    const [label, name] = isInput ? ['\ninput', message('Key press or click')] : [row.label, rowName(row)];
    return cached(
      this.children,
      `${service}\n${label}${round === null ? '' : `\n${round}`}`,
      (id) => new MergedStep(hashOf(`${this.key}\n${id}`), this.depth + 1, name, service),
    );
  }
}

/** A path can be 100,000 labels long, so a key is two 32-bit hashes of it. */
function hashOf(text: string): string {
  let [a, b] = [0x811c9dc5, 5381];
  for (let at = 0; at < text.length; at++) {
    a = Math.imul(a ^ text.charCodeAt(at), 0x01000193);
    b = Math.imul(b, 33) ^ text.charCodeAt(at);
  }
  return `${(a >>> 0).toString(36)}.${(b >>> 0).toString(36)}`;
}

function addRequest(root: MergedStep, request: RequestRecord, { rows }: Timeline): void {
  const belowMs = Float64Array.from(rows, (row) => row.criticalMs);
  for (let index = rows.length - 1; index > 0; index--) belowMs[rows[index]!.parent]! += belowMs[index]!;
  const [siblings, seen] = [new Int32Array(rows.length + 1), new Int32Array(rows.length + 1)];
  for (const { parent } of rows) siblings[parent + 1]!++;
  const steps: MergedStep[] = [];
  rows.forEach((row, index) => {
    const step = (steps[row.parent] ?? root).child(row);
    steps.push(step);
    if (step.lastRequest !== request) step.requests++;
    step.lastRequest = request;
    step.calls++;
    step.durationMs += row.durationMs ?? 0;
    step.selfMs += row.selfMs;
    step.ownCriticalMs += row.criticalMs;
    step.criticalMs += belowMs[index]!;
    step.place += seen[row.parent + 1]!++ / Math.max(1, siblings[row.parent + 1]! - 1);
    if (row.criticalMs > step.largestCriticalMs) [step.largestCriticalMs, step.slices] = [row.criticalMs, row.slices];
    if ((row.durationMs ?? 0) > step.worst.ms) step.worst = { ms: row.durationMs ?? 0, requestId: request.id };
  });
}

export function mergeRequests(explorer: Explorer, requests: Requests): { root: MergedStep; merged: number } {
  const root = new MergedStep('', -1, '', null);
  const sample = sampleWithin(explorer.set, requests, SAMPLE);
  for (const request of sample) {
    // One huge trace is likely to be in memory already; many small ones would only push it out.
    addRequest(root, request, sample.length === 1 ? explorer.timeline(request) : timelineOf(explorer.set, request));
  }
  return { root, merged: sample.length };
}

/** Depth first: the roots by their share of the wait, and the steps below them in their usual order. */
function visibleSteps(root: MergedStep, collapsed: ReadonlySet<string>): MergedStep[] {
  const visible: MergedStep[] = [];
  const pending = [...root.children.values()].sort((a, b) => a.criticalMs - b.criticalMs);
  for (let step = pending.pop(); step; step = pending.pop()) {
    visible.push(step);
    if (collapsed.has(step.key)) continue;
    const lastFirst = [...step.children.values()].sort((a, b) => b.place / b.calls - a.place / a.calls);
    for (const child of lastFirst) pending.push(child);
  }
  return visible;
}

export function callTree(explorer: Explorer, params: Params<Queries, 'callTree'>): CallTree {
  const { filter, selection } = params;
  const { root, merged, requests } = explorer.remember('call tree', [filter, selection], () => {
    const counted = preferringModelCalls(requestsOf(explorer, params));
    return { ...mergeRequests(explorer, counted), requests: counted.length };
  });
  const collapsed = new Set(params.collapsed);
  const visible = explorer.remember('visible steps', [filter, selection, params.collapsed], () =>
    visibleSteps(root, collapsed),
  );
  const rows = rowsIn(visible, params, (step) => ({
    key: step.key,
    depth: step.depth,
    name: step.name,
    service: step.service,
    slices: step.slices,
    hasChildren: step.children.size > 0,
    collapsed: collapsed.has(step.key),
    requestShare: step.requests / merged,
    calls: step.calls / step.requests,
    durationMs: step.durationMs / step.requests,
    selfMs: step.selfMs / step.requests,
    ownCriticalMs: step.ownCriticalMs / merged,
    criticalMs: step.criticalMs / merged,
    worstRequestId: step.worst.requestId,
  }));
  return { ...rows, requests, merged, maxMs: (visible[0]?.criticalMs ?? 0) / Math.max(1, merged) };
}
