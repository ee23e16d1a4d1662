/** Random call graphs, run as recorded and run again with a change really made. */
import { setFromText } from '../../src/core/open';
import { lowerMs } from '../../src/core/model/measure';
import { mean } from '../../src/core/stats/moments';
import { percentile } from '../../src/core/stats/percentile';
import { seededRandom } from '../../src/core/stats/random';
import { Recording, whatIf, type Change } from '../../src/core/what-if';
import { chat, otlp, server, span } from '../../test/support/span-trees';

type Random = () => number;
type Span = ReturnType<typeof span>;

/** A group with no name has no span of its own, so only timing shows how its steps hang together. */
type Shape =
  | { readonly name: string; readonly usualMs: number }
  | { readonly name: string | null; readonly isParallel: boolean; readonly members: readonly Shape[] };

const LETTERS = 'abcdefghijklmnopqrstuvwxyz';
const SPREAD = 0.8;
const LAG_MS = 0.2;
const REQUESTS = 80;

function shapeOf(random: Random, depth: number, isParallel: boolean, nextName: () => string): Shape {
  if (depth === 0 || (depth < 3 && random() < 0.45)) return { name: nextName(), usualMs: 30 + 300 * random() };
  const members = Array.from({ length: 2 + Math.floor(2 * random()) }, () =>
    shapeOf(random, depth - 1, !isParallel, nextName),
  );
  return { name: depth < 3 && random() < 0.5 ? nextName() : null, isParallel, members };
}

const leavesOf = (shape: Shape): string[] => ('members' in shape ? shape.members.flatMap(leavesOf) : [shape.name]);

function timeAfter(change: Change | null, name: string, ms: number): number {
  if (!change || !('step' in change) || change.step !== name) return ms;
  return change.type === 'scale' ? ms * change.share : change.type === 'set' ? change.ms : 0;
}

function run(shape: Shape, startMs: number, random: Random, change: Change | null): { endMs: number; spans: Span[] } {
  if (!('members' in shape)) {
    const endMs = startMs + timeAfter(change, shape.name, shape.usualMs * Math.exp(SPREAD * (random() - 0.5)));
    return { endMs, spans: [span(shape.name, startMs, endMs)] };
  }
  let endMs = startMs;
  const spans = shape.members.flatMap((member) => {
    const done = run(member, (shape.isParallel ? startMs : endMs) + LAG_MS, random, change);
    endMs = Math.max(endMs, done.endMs);
    return done.spans;
  });
  return { endMs, spans: shape.name ? [span(shape.name, startMs, endMs, {}, spans)] : spans };
}

function traffic(shape: Shape, seed: number, change: Change | null) {
  const random = seededRandom(seed);
  return Array.from({ length: REQUESTS }, (_, at) => {
    const startMs = at * 20_000;
    const { endMs, spans } = run(shape, startMs + 1, random, change);
    const firstMs = endMs + 200 + 200 * random();
    const call = chat(endMs + LAG_MS, firstMs + 500, { firstContentMs: firstMs });
    const events = [['ttft.first_content.forwarded', firstMs]];
    const root = server('POST /ask', startMs, firstMs + 501, { events }, [...spans, call]);
    return { text: otlp(root, (at + 1).toString(16).padStart(32, '0')), waitMs: firstMs - startMs };
  });
}

/** The estimate's errors, as shares of the figure that the change really gave. The same requests come both times. */
export function errorsOnGraph(seed: number): { mean: number; p95: number; change: Change } {
  const random = seededRandom(seed);
  let count = 0;
  const shape = shapeOf(
    random,
    3,
    random() < 0.5,
    () => `step_${LETTERS[count % 26]}${LETTERS[Math.floor(count++ / 26)]}`,
  );
  const leaves = leavesOf(shape);
  const step = leaves[Math.floor(random() * leaves.length)]!;
  const changes: Change[] = [
    { type: 'remove', step },
    { type: 'scale', step, share: 0.25 },
    { type: 'set', step, ms: 40 },
    { type: 'scale', step, share: 3 },
  ];
  const change = changes[seed % changes.length]!;
  const set = setFromText(
    traffic(shape, seed, null)
      .map(({ text }) => text)
      .join('\n'),
  );
  const { after } = whatIf(new Recording(set), [change]);
  const realMs = traffic(shape, seed, change).map(({ waitMs }) => waitMs);
  return {
    mean: Math.abs(lowerMs(after.mean)! / mean(realMs) - 1),
    p95: Math.abs(lowerMs(after.p95)! / percentile(realMs, 95) - 1),
    change,
  };
}
