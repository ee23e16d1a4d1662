/** The ledger of a request with no model call: its critical path from start to end. */
import { labelOf, lengthOf, waitStartMsOf, type Node } from '../tree/node';
import { clientOf, type Client } from './client';
import type { Layers } from './first-content';
import { LABELS, PART_LABELS } from './segment-names';
import { walkSteps } from './steps';
import { draft, sumMs, Wait, type SegmentDraft } from './wait';

function exchangeSegments(entry: Node, { setup }: Client): SegmentDraft[] {
  const sentMs = entry.startMs + sumMs(setup);
  const firstByte = entry.facts.signals?.find(({ source }) => source === 'har-timings');
  const downloadMs = firstByte ? Math.max(0, lengthOf(entry) - firstByte.atMs) : 0;
  const waitMs = Math.max(0, entry.endMs - sentMs - downloadMs);
  const server = entry.children.find((child) => child.remote);
  const served = server && lengthOf(server) <= waitMs + downloadMs ? spanSegments(server) : [];
  if (served.length > 0) {
    const networkMs = waitMs + downloadMs - sumMs(served);
    return [...setup, ...served, draft('network', PART_LABELS.network, entry, ['T3', 'T5'], networkMs, 'timings')];
  }
  return [
    ...setup,
    draft('server-wait', PART_LABELS['server-wait'], entry, ['T3', 'T5'], waitMs, 'timings.wait'),
    draft('network', LABELS.download, entry, ['T5'], downloadMs, 'timings.receive'),
  ];
}

function spanSegments(root: Node): SegmentDraft[] {
  const [startMs, { endMs }] = [waitStartMsOf(root), root];
  const label = labelOf(root);
  if (!root.children.some((child) => child.awaited))
    return [draft('app-step', label, root, ['T3'], endMs - startMs, label)];
  return walkSteps({
    ancestors: [root],
    startMs,
    endMs,
    owner: 'application',
    lastGap: LABELS.atTheEnd,
    calls: new Map(),
  });
}

export function wholeRequestLedger(root: Node): Layers {
  const client = root.span.type === 'har-entry' ? clientOf([root]) : undefined;
  const wait = new Wait();
  wait.scope = 'total';
  wait.prepend(client ? exchangeSegments(root, client) : spanSegments(root));
  wait.pin(root, root.startMs - waitStartMsOf(root));
  return {
    wait,
    client,
    application: [],
    gateways: [],
    engine: undefined,
    sends: [],
    chain: [root],
    caller: undefined,
  };
}
