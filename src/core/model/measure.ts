/** A duration together with how sure it is. */

interface Provenance {
  /** The attributes, events or spans that the figure was read from, by their names in the file. */
  readonly evidence?: string;
  /** What keeps it from being exact: an English sentence marked with `translatable`. */
  readonly missing?: string;
}

export type Measure = Provenance &
  (
    | { readonly basis: 'measured' | 'derived'; readonly ms: number }
    | { readonly basis: 'bounded'; readonly ms: null; readonly minMs: number; readonly maxMs: number | null }
    | { readonly basis: 'unknown'; readonly ms: null }
  );

export const UNKNOWN: Measure = { basis: 'unknown', ms: null };

/** Microseconds are the finest unit that every format carries. Finer digits are floating-point noise. */
export const roundMs = (ms: number): number => Math.round(ms * 1000) / 1000 + 0;

/** Read on one clock. */
export const measured = (ms: number, evidence?: string): Measure => ({ basis: 'measured', ms: roundMs(ms), evidence });

/** A difference of durations, each read on one clock. */
export const derived = (ms: number, evidence?: string): Measure => ({ basis: 'derived', ms: roundMs(ms), evidence });

export function bounded(minMs: number, maxMs: number | null, evidence?: string, missing?: string): Measure {
  const max = maxMs === null ? null : roundMs(Math.max(minMs, maxMs));
  return { basis: 'bounded', ms: null, minMs: roundMs(minMs), maxMs: max, evidence, missing };
}

export const unknown = (missing: string): Measure => ({ basis: 'unknown', ms: null, missing });

/** The least that the figure can be, or null if nothing is known. */
export const lowerMs = (measure: Measure): number | null => (measure.basis === 'bounded' ? measure.minMs : measure.ms);

/** The most that the figure can be, or null if it has no known maximum. */
export const upperMs = (measure: Measure): number | null => (measure.basis === 'bounded' ? measure.maxMs : measure.ms);

/** The narrowest figure that holds each of these: what is known where the data does not say which of them is true. */
export function covering(measures: readonly Measure[], missing: string): Measure {
  const [first] = measures as [Measure];
  const isAlike = (other: Measure) => lowerMs(other) === lowerMs(first) && upperMs(other) === upperMs(first);
  if (measures.every(isAlike)) return first;
  if (measures.some(({ basis }) => basis === 'unknown')) return unknown(missing);
  const lowest = measures.reduce((a, b) => (lowerMs(b)! < lowerMs(a)! ? b : a));
  const maxMs = Math.max(...measures.map((measure) => upperMs(measure) ?? Infinity));
  return bounded(lowerMs(lowest)!, maxMs === Infinity ? null : maxMs, lowest.evidence, missing);
}
