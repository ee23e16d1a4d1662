/** Which spans held a request up, inferred from timing: walk back, each time taking the span that ended last. */
import type { Step } from '../../model/request';
import { byId, lengthOf, SLACK_MS, type Node } from '../tree/node';

/** A stretch of the path, and the span whose own time it is. */
export interface Piece {
  /** Null between the candidates that the walk began with. */
  readonly node: Node | null;
  readonly startMs: number;
  readonly endMs: number;
  /** Of the span, or of the nearest one above it that has one. */
  readonly step: Step | null;
  /** The outermost tool that it ran in, or is. */
  readonly tool: Node | null;
  /** In a stretch between candidates, the candidate that follows it. */
  readonly next: Node | null;
}

interface Frame {
  readonly node: Node | null;
  readonly step: Step | null;
  readonly tool: Node | null;
  readonly startMs: number;
  readonly endMs: number;
  /** Those not yet considered, the latest end last. */
  readonly waiting: Node[];
  cursorMs: number;
  next: Node | null;
}

const byEnd = (a: Node, b: Node) => Math.round((a.endMs - b.endMs) * 1000) || b.startMs - a.startMs || byId(a, b);

/** A span may be closed this share of its length after the work that waited for it has begun. */
export const LATE_CLOSE_SHARE = 0.05;

const isAwaited = (node: Node) => node.awaited;

function open({ node, step, tool, startMs, endMs }: Omit<Piece, 'next'>, children: readonly Node[]): Frame {
  const waiting = children.filter(isAwaited).sort(byEnd);
  return { node, step, tool, startMs, endMs, waiting, cursorMs: endMs, next: null };
}

function heldUp(frame: Frame, child: Node): boolean {
  const lengthMs = lengthOf(child);
  if (lengthMs <= 0 || child.startMs >= frame.cursorMs || child.endMs <= frame.startMs) return false;
  if (child.endMs - frame.cursorMs <= Math.min(SLACK_MS, lengthMs / 2)) return true;
  // Still running at the end of the whole walk: nothing waited for it.
  if (frame.node === null && child.endMs > frame.endMs + SLACK_MS) return false;
  // A callee outlasts a client span that ends at the headers, and a span may be closed a little late.
  return (
    (child.remote && frame.cursorMs === frame.endMs) || child.endMs - frame.cursorMs <= lengthMs * LATE_CLOSE_SHARE
  );
}

function spend({ node, step, tool, next, cursorMs }: Frame, fromMs: number, pieces: Piece[]): void {
  if (fromMs < cursorMs) pieces.push({ node, step, tool, next, startMs: fromMs, endMs: cursorMs });
}

/** The path from `startMs` to `endMs` through the candidates and all below them. `isWhole` stops the descent. */
export function criticalPath(
  candidates: readonly Node[],
  startMs: number,
  endMs: number,
  isWhole: (node: Node) => boolean,
): Piece[] {
  const pieces: Piece[] = [];
  const stack = [open({ node: null, step: null, tool: null, startMs, endMs }, candidates)];
  for (let frame = stack.at(-1); frame; frame = stack.at(-1)) {
    const child = frame.cursorMs > frame.startMs ? frame.waiting.pop() : undefined;
    if (!child) {
      spend(frame, frame.startMs, pieces);
      stack.pop();
    } else if (heldUp(frame, child)) {
      const fromMs = Math.max(child.startMs, frame.startMs);
      const untilMs = Math.min(child.endMs, frame.cursorMs);
      spend(frame, untilMs, pieces);
      frame.cursorMs = fromMs;
      frame.next = child;
      const step = child.facts.step ?? frame.step;
      const tool = frame.tool ?? (child.facts.step === 'tool' ? child : null);
      const piece = { node: child, step, tool, next: null, startMs: fromMs, endMs: untilMs };
      if (child.children.length > 0 && !isWhole(child)) stack.push(open(piece, child.children));
      else if (fromMs < untilMs) pieces.push(piece);
    }
  }
  return pieces.reverse();
}
