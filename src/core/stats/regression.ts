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

// Each long loop has a function of its own. V8 compiles such a loop early, and starts again at the code after it.

interface Centred {
  readonly dx: Float64Array;
  readonly dy: Float64Array;
  readonly codes: Int32Array;
  readonly sizes: Float64Array;
}

/** Fills the lists from their start with the rows where `xs` is a number, and gives how many those are. */
function keepKnown({ dx, dy, codes, sizes }: Centred, xs: ArrayLike<number>, ys: ArrayLike<number>, groups?: Groups) {
  let n = 0;
  for (let row = 0; row < xs.length; row++) {
    if (Number.isNaN(xs[row])) continue;
    codes[n] = groups ? groups.codes[row]! : 0;
    sizes[codes[n]!]!++;
    dx[n] = xs[row]!;
    dy[n++] = ys[row]!;
  }
  return n;
}

function groupSums(values: Float64Array, { codes, sizes }: Centred): Float64Array {
  const sums = new Float64Array(sizes.length);
  for (let i = 0; i < values.length; i++) sums[codes[i]!]! += values[i]!;
  return sums;
}

function subtractMeans(values: Float64Array, rows: Centred): void {
  const { codes, sizes } = rows;
  const means = groupSums(values, rows).map((total, group) => total / sizes[group]!);
  for (let i = 0; i < values.length; i++) values[i]! -= means[codes[i]!]!;
}

function sumOfSquares(values: Float64Array): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i]! * values[i]!;
  return total;
}

/** The rows where `xs` is a number, less their group's means. Null where they are too few, or `xs` does not vary. */
function centred(xs: ArrayLike<number>, ys: ArrayLike<number>, groups?: Groups) {
  const [codes, sizes] = [new Int32Array(xs.length), new Float64Array(groups?.count ?? 1)];
  const room = { dx: new Float64Array(xs.length), dy: new Float64Array(xs.length), codes, sizes };
  const n = keepKnown(room, xs, ys, groups);
  const rows = { dx: room.dx.subarray(0, n), dy: room.dy.subarray(0, n), codes, sizes };
  subtractMeans(rows.dx, rows);
  subtractMeans(rows.dy, rows);
  const [squares, degreesOfFreedom] = [sumOfSquares(rows.dx), n - sizes.filter((size) => size > 0).length - 1];
  return degreesOfFreedom < 3 || squares < 1e-9 ? null : { rows, n, squares, degreesOfFreedom };
}

/** Residuals beyond this many mean residuals are cut back to it, so that one outage does not tilt the line. */
const RESIDUAL_LIMIT = 4;
const MAX_REFITS = 8;

/** Sums over the residuals of a line, each cut back to `limit`. */
function residualSums(rows: Centred, levels: Float64Array, slope: number, limit: number, meanSquare: number) {
  const { dx, dy, codes } = rows;
  const sums = { shifts: new Float64Array(levels.length), crossProduct: 0, size: 0, scatter: 0 };
  for (let i = 0; i < dx.length; i++) {
    const x = dx[i]!;
    const whole = dy[i]! - levels[codes[i]!]! - slope * x;
    const residual = whole > limit ? limit : whole < -limit ? -limit : whole;
    sums.shifts[codes[i]!]! += residual;
    sums.crossProduct += x * residual;
    sums.size += Math.abs(residual);
    // The mean square of x keeps a lone point far out, which the line passes through, from looking certain.
    sums.scatter += Math.max(x * x, meanSquare) * (residual * residual);
  }
  return sums;
}

/** One slope shared by all groups, each at its own level. Null where `xs` does not vary within them. */
export function fitLine(xs: ArrayLike<number>, ys: ArrayLike<number>, groups?: Groups): Line | null {
  const found = centred(xs, ys, groups);
  if (!found) return null;
  const { rows, n, squares, degreesOfFreedom } = found;
  const levels = new Float64Array(rows.sizes.length);
  let slope = 0;
  let limit = Infinity;
  for (let pass = 0; ; pass++) {
    const { shifts, crossProduct, size, scatter } = residualSums(rows, levels, slope, limit, squares / n);
    slope += crossProduct / squares;
    shifts.forEach((shift, group) => (levels[group]! += shift / (rows.sizes[group] || 1)));
    const previous = limit;
    limit = (RESIDUAL_LIMIT * size) / n;
    if (pass === MAX_REFITS || (pass > 1 && limit > 0.9 * previous))
      return { slope, slopeError: Math.sqrt((scatter * n) / degreesOfFreedom) / squares, n };
  }
}

/** Standard errors that chance exceeds once in 4,000 tries. The bar is high because many relations are tried. */
export const CLEAR_SCORE = 3.5;

export const rises = (line: Line): boolean => line.slope > CLEAR_SCORE * line.slopeError;

/** The least-squares value at x = 0, and its standard error (HC3). Null where `xs` does not vary. */
export function fitIntercept(xs: readonly number[], ys: readonly number[]) {
  const found = centred(xs, ys);
  if (!found) return null;
  const { n, squares } = found;
  const { dx, dy } = found.rows;
  const slope = dx.reduce((total, x, i) => total + x * dy[i]!, 0) / squares;
  const [meanX, meanY] = [xs[0]! - dx[0]!, ys[0]! - dy[0]!];
  const variance = dx.reduce((total, x, i) => {
    const leftOutResidual = (dy[i]! - slope * x) / (1 - 1 / n - (x * x) / squares);
    return total + ((1 / n - (meanX * x) / squares) * leftOutResidual) ** 2;
  }, 0);
  return { slope, intercept: meanY - slope * meanX, interceptError: Math.sqrt(variance) };
}
