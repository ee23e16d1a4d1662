const SMALL_LOG_FACTORIALS = [0, 0, Math.LN2, Math.log(6)];

/** Stirling's series, good to five decimals from 4 on. */
const logFactorial = (n: number): number =>
  SMALL_LOG_FACTORIALS[n] ?? n * Math.log(n) - n + Math.log(2 * Math.PI * n) / 2 + 1 / (12 * n) - 1 / (360 * n ** 3);

const logChoose = (n: number, k: number) => logFactorial(n) - logFactorial(k) - logFactorial(n - k);

/**
 * The natural logarithm of the chance that `drawn` of `total` items, taken at random, include at least `hits` of the
 * `marked` ones (Fisher's exact test). 0 where `hits` is no more than expected.
 */
export function logChanceOfAtLeast(hits: number, drawn: number, marked: number, total: number): number {
  if (hits * total <= drawn * marked) return 0;
  let tail = 1;
  for (let k = hits, term = 1; term > 1e-9 * tail; k++) {
    term *= ((marked - k) * (drawn - k)) / ((k + 1) * (total - marked - drawn + k + 1));
    tail += term;
  }
  const exactly = logChoose(marked, hits) + logChoose(total - marked, drawn - hits) - logChoose(total, drawn);
  return exactly + Math.log(tail);
}
