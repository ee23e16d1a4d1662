/** Figures as people read them. The output does not depend on the machine's locale. */

export const formatCount = (count: number): string => String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');

/** Three significant digits at most: `4.2 ms`, `812 ms`, `1.93 s`, `41.2 s`. */
export function formatMs(ms: number): string {
  const size = Math.abs(ms);
  const sign = ms <= -0.05 ? '−' : '';
  if (size < 9.95) return `${sign}${Number(size.toFixed(1))} ms`;
  if (size < 999.5) return `${sign}${Math.round(size)} ms`;
  if (size < 99_950) return `${sign}${(size / 1000).toFixed(size < 9995 ? 2 : 1)} s`;
  return `${sign}${formatCount(size / 1000)} s`;
}

/** `0.8–2.4 s` where the units agree, else `812 ms–2.40 s`. */
export function formatRange(minMs: number, maxMs: number): string {
  const [low, high] = [formatMs(minMs), formatMs(maxMs)];
  if (low === high) return low;
  const dash = minMs < 0 ? ' … ' : '–';
  return `${low.endsWith('ms') === high.endsWith('ms') ? low.replace(/ m?s$/, '') : low}${dash}${high}`;
}

/** A share from 0 to 1. It never rounds to "0%" or "100%" unless it is. */
export function formatShare(share: number): string {
  if (share > 0 && share < 0.005) return '<1%';
  if (share < 1 && share >= 0.995) return '>99%';
  return `${Math.round(share * 100)}%`;
}

export const signedMs = (ms: number): string => (ms >= 0.05 ? '+' : '') + formatMs(ms);

/** `+382 … +467 ms` where the units agree. */
export function signedRange([lowMs, highMs]: readonly [number, number]): string {
  const [low, high] = [signedMs(lowMs), signedMs(highMs)];
  if (low === high) return low;
  return `${low.endsWith('ms') === high.endsWith('ms') ? low.replace(/ m?s$/, '') : low} … ${high}`;
}
