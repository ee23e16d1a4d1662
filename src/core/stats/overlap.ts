/** Two sides that ran at the same time share its noise, which cancels where neighbours are compared. */
import { sum } from './moments';
import { bySide, type BySide } from './sides';

type Rows = readonly number[];

/** Both sides' rows in one order of time. */
const inTimeOrder = (rows: BySide<Rows>, timesMs: ArrayLike<number>): number[] =>
  [...rows.before, ...rows.after].sort((a, b) => timesMs[a]! - timesMs[b]!);

/** What a comparison of so many with so many is worth: the inverse of its variance. */
export const precisionOf = (before: number, after: number): number => (before * after) / (before + after) || 0;

const worthOf = ({ before, after }: BySide<Rows>) => precisionOf(before.length, after.length);

/** A block with fewer requests would often hold one side only. */
const FEWEST_IN_BLOCK = 8;
/** With fewer, one moment of overlap between two runs could pass for taking turns. */
const FEWEST_BLOCKS = 4;
/** Blocks are worth having where they keep this share of the comparison's precision. */
const MIN_EFFICIENCY = 0.75;

/** A block without one of the sides joins its neighbour, so that every request counts. */
function withBothSides(blocks: readonly BySide<number[]>[]): BySide<number[]>[] {
  const kept: BySide<number[]>[] = [];
  for (const block of blocks) {
    const last = kept.at(-1);
    if (!last || (worthOf(last) > 0 && worthOf(block) > 0)) kept.push(block);
    else kept[kept.length - 1] = bySide((side) => last[side].concat(block[side]));
  }
  return kept;
}

/** The shortest blocks of time, from `fewest` requests up, that hold both sides. Null where there are none. */
function blocksFrom(rows: BySide<Rows>, timesMs: ArrayLike<number>, fewest: number): BySide<number[]>[] | null {
  const span = bySide((side) => ({ fromMs: timesMs[rows[side][0]!]!, toMs: timesMs[rows[side].at(-1)!]! }));
  if (!(span.before.fromMs < span.after.toMs && span.after.fromMs < span.before.toMs)) return null;
  const all = inTimeOrder(rows, timesMs);
  for (let size = fewest; size * FEWEST_BLOCKS <= all.length; size *= 2) {
    const blocks = [bySide((): number[] => [])];
    all.forEach((row, at) => {
      const { before, after } = blocks.at(-1)!;
      if (before.length + after.length >= size && timesMs[row]! > timesMs[all[at - 1]!]!)
        blocks.push(bySide((): number[] => []));
      blocks.at(-1)![row < rows.after[0]! ? 'before' : 'after'].push(row);
    });
    if (blocks.length >= FEWEST_BLOCKS && sum(blocks.map(worthOf)) >= MIN_EFFICIENCY * worthOf(rows))
      return withBothSides(blocks);
  }
  return null;
}

/** Whether the sides ran at the same time. A short experiment does so too, though it is too small for blocks. */
export function ranTogether(rows: BySide<Rows>, timesMs: ArrayLike<number>): boolean {
  const aQuarter = Math.floor((rows.before.length + rows.after.length) / FEWEST_BLOCKS);
  return blocksFrom(rows, timesMs, Math.max(2, Math.min(FEWEST_IN_BLOCK, aQuarter))) !== null;
}

/** `weightRatio` is that of the heaviest request to the lightest: a block must be long enough to hold some of each. */
export const sharedBlocks = (rows: BySide<Rows>, timesMs: ArrayLike<number>, weightRatio: number) =>
  blocksFrom(rows, timesMs, FEWEST_IN_BLOCK * weightRatio);
