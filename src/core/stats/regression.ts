/** Straight lines through noisy timings. */

export interface Line {
  readonly slope: number;
  /** Its standard error, which does not assume equal scatter along the line. */
  readonly slopeError: number;
  readonly n: number;
}

export interface Groups {
  /** Each row's group, from 0 to `count − 1`. */
  readonly codes: ArrayLike<number>;
  readonly count: number;
}

/** The rows where `xs` is a number, less their group's means. */
function centred(xs: ArrayLike<number>, ys: ArrayLike<number>, groups?: Groups) {
  const count = groups?.count ?? 1;
  const [sizes, sumsX, sumsY] = [new Float64Array(count), new Float64Array(count), new Float64Array(count)];
  let n = 0;
  for (let row = 0; row < xs.length; row++) {
    if (Number.isNaN(xs[row])) continue;
    const group = groups?.codes[row] ?? 0;
    sizes[group]!++;
    sumsX[group]! += xs[row]!;
    sumsY[group]! += ys[row]!;
    n++;
  }
  const [dx, dy] = [new Float64Array(n), new Float64Array(n)];
  const codes = new Int32Array(n);
  for (let row = 0, i = 0; row < xs.length; row++) {
    if (Number.isNaN(xs[row])) continue;
    const group = groups?.codes[row] ?? 0;
    codes[i] = group;
    dx[i] = xs[row]! - sumsX[group]! / sizes[group]!;
    dy[i++] = ys[row]! - sumsY[group]! / sizes[group]!;
  }
  return { dx, dy, codes, sizes, freedom: n - sizes.filter((size) => size > 0).length - 1 };
}

/** Residuals beyond this many mean residuals are cut back to it, so that one outage does not tilt the line. */
const RESIDUAL_LIMIT = 4;
const MAX_REFITS = 8;

/** One slope shared by all groups, each at its own level. Null where `xs` does not vary within them. */
export function fitLine(xs: ArrayLike<number>, ys: ArrayLike<number>, groups?: Groups): Line | null {
  const { dx, dy, codes, sizes, freedom } = centred(xs, ys, groups);
  const n = dx.length;
  let squares = 0;
  for (let i = 0; i < n; i++) squares += dx[i]! ** 2;
  if (freedom < 3 || squares < 1e-9) return null;
  const levels = new Float64Array(sizes.length);
  let slope = 0;
  let limit = Infinity;
  let scatter = 0;
  for (let pass = 0; pass <= MAX_REFITS; pass++) {
    const shifts = new Float64Array(sizes.length);
    let pull = 0;
    let size = 0;
    scatter = 0;
    for (let i = 0; i < n; i++) {
      const residual = Math.max(-limit, Math.min(limit, dy[i]! - levels[codes[i]!]! - slope * dx[i]!));
      shifts[codes[i]!]! += residual;
      pull += dx[i]! * residual;
      size += Math.abs(residual);
      // The mean square of x keeps a lone point far out, which the line passes through, from looking certain.
      scatter += Math.max(dx[i]! ** 2, squares / n) * residual ** 2;
    }
    slope += pull / squares;
    shifts.forEach((shift, group) => (levels[group]! += shift / (sizes[group] || 1)));
    const previous = limit;
    limit = (RESIDUAL_LIMIT * size) / n;
    if (pass > 1 && limit > 0.9 * previous) break;
  }
  return { slope, slopeError: Math.sqrt((scatter * n) / freedom) / squares, n };
}

/** Whether the line rises beyond doubt. The bar is high because many lines are tried. */
export const rises = (line: Line): boolean => line.slope > 3.5 * line.slopeError;

/** The least-squares value at x = 0, and its standard error (HC3). Null where `xs` does not vary. */
export function fitIntercept(xs: readonly number[], ys: readonly number[]) {
  const { dx, dy, freedom } = centred(xs, ys);
  const n = dx.length;
  const squares = dx.reduce((total, x) => total + x * x, 0);
  if (freedom < 3 || squares < 1e-9) return null;
  const slope = dx.reduce((total, x, i) => total + x * dy[i]!, 0) / squares;
  const [meanX, meanY] = [xs[0]! - dx[0]!, ys[0]! - dy[0]!];
  const variance = dx.reduce((total, x, i) => {
    const leftOutResidual = (dy[i]! - slope * x) / (1 - 1 / n - (x * x) / squares);
    return total + ((1 / n - (meanX * x) / squares) * leftOutResidual) ** 2;
  }, 0);
  return { slope, intercept: meanY - slope * meanX, interceptError: Math.sqrt(variance) };
}
