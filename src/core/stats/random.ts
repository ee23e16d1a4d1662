/** Seeded random numbers: the same input always gives the same output. */

/** Uniform on [0, 1). */
export type Random = () => number;

/** Mulberry32. The seed is scrambled first, so that neighbouring seeds give unrelated streams. */
export function seededRandom(seed: number): Random {
  let state = Math.imul(seed ^ (seed >>> 15) ^ 0x9e3779b9, 0x85ebca6b);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}
