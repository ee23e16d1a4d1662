/** An HTTP span to a model that lost its context is a trace of its own, and would count its request a second time. */
import { addTo } from '../lists';
import { lengthOf, type Node } from './tree/node';
import type { PlacedTree } from './tree/placed-tree';

/** Nothing but a request to a model, and whatever served that. */
export const isLoneRequest = ({ span, facts, children }: Node): boolean =>
  span.type === 'span' &&
  span.kind === 'client' &&
  facts.http?.toModel === true &&
  facts.role === undefined &&
  !facts.inBrowser &&
  !facts.signals &&
  children.every((child) => child.remote);

/** Span starts are rounded, and an HTTP span may be closed a little after the call that it served. */
const SLACK_MS = 20;

/** The model calls of a set that have no HTTP span, by their clock. */
export class CallsWithoutRequest {
  private readonly startsAndEnds = new Map<string, number[]>();

  add({ ownCalls }: PlacedTree): void {
    for (const { node, attempts } of ownCalls) {
      if (attempts.length > 0 || node.epochMs === null) continue;
      addTo(this.startsAndEnds, node.clock, node.epochMs);
      addTo(this.startsAndEnds, node.clock, node.epochMs + lengthOf(node));
    }
  }

  /** Those of the requests that lie within such a call. */
  enclosed(requests: readonly Node[]): Set<Node> {
    const found = new Set<Node>();
    for (const [clock, times] of requests.length > 0 ? this.startsAndEnds : []) {
      const calls = Array.from({ length: times.length / 2 }, (_, at) => [times[2 * at]!, times[2 * at + 1]!] as const);
      calls.sort((a, b) => b[0] - a[0]);
      let latestEndMs = -Infinity;
      const own = requests.filter((request) => request.clock === clock && request.epochMs !== null);
      for (const request of own.sort((a, b) => a.epochMs! - b.epochMs!)) {
        while ((calls.at(-1)?.[0] ?? Infinity) <= request.epochMs! + SLACK_MS)
          latestEndMs = Math.max(latestEndMs, calls.pop()![1]);
        if (request.epochMs! + lengthOf(request) <= latestEndMs + SLACK_MS) found.add(request);
      }
    }
    return found;
  }
}
