import type { Range } from './axes';

/** An SVG path through values that are evenly spaced from left to right. It breaks at each null, since a gap is not zero. */
export function linePath(
  values: readonly (number | null)[],
  [left, right]: Range,
  yOf: (value: number) => number,
): string {
  const xOf = (at: number) => (left + ((at + 0.5) * (right - left)) / values.length).toFixed(1);
  const steps = values.map((value, at) => {
    if (value === null) return '';
    const point = `${xOf(at)} ${yOf(value).toFixed(1)}`;
    // A lone point gets a length, so that its round cap shows.
    return (values[at - 1] ?? null) === null ? `M${point}h0` : `L${point}`;
  });
  return steps.join('');
}
