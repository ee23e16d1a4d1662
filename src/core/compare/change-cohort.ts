/** For whom a step changed. A cohort that is slow on both sides is not it. */
import { findCohorts, type Cohort } from '../diagnosis/cohorts/search';
import { matching as passing } from '../filter';
import { column, mean } from '../stats/moments';
import type { Study } from './study';

/** Outside a cohort, the step may have changed by this share of the change inside it at most. */
const MAX_SPILL = 0.25;

function codesAt(codes: Uint8Array, rows: readonly number[]): Uint8Array {
  const picked = new Uint8Array(rows.length);
  for (let at = 0; at < rows.length; at++) picked[at] = codes[rows[at]!]!;
  return picked;
}

/** `ms` is each request's time in the step. */
export function cohortOfChange({ pair, matching }: Study, ms: Float64Array): Cohort | null {
  const wasMs = matching.groupMeans(ms, 'before');
  const excessOf = (row: number) => ms[row]! - wasMs(row);
  // A step that only some requests take is judged among those, unless it is taking it that changed.
  const rows = matching.rows.after.filter((row) => ms[row]! > 0 || wasMs(row) > 0);
  const levelMs = mean(rows.map(wasMs));
  const labels = pair.labels.filter(({ role }) => role !== 'outcome');
  const isNew = matching.rows.before.every((row) => ms[row] === 0);
  const searched = isNew ? matching.rows.after : rows;
  const candidates = findCohorts({
    requests: pair.at(searched),
    labels: labels.map((label) => ({ ...label, codes: codesAt(label.codes, searched) })),
    ms: column(searched.length, (at) => Math.max(0, levelMs + excessOf(searched[at]!))),
    usualMs: Math.min(pair.usualMs, matching.percentile(pair.waitMs, 'before', 50)),
  });
  for (const cohort of candidates) {
    const inside = searched.filter((_, at) => cohort.members[at]);
    const outside = searched.filter((_, at) => !cohort.members[at]);
    const earlier = new Set(passing(pair.sides.before, cohort.where));
    const changeOf = (later: number[], isInside: boolean) => {
      const like = matching.rows.before.filter((row) => earlier.has(pair.requests[row]!) === isInside);
      return mean(later.map(excessOf)) - (mean(like.map(excessOf)) || 0);
    };
    if (!(changeOf(outside, false) < MAX_SPILL * changeOf(inside, true))) continue;
    const members = new Uint8Array(ms.length);
    for (const row of inside) members[row] = 1;
    const meanAt = (some: number[]) => mean(some.map((row) => ms[row]!));
    return { ...cohort, members, insideMs: meanAt(inside), outsideMs: meanAt(outside) };
  }
  return null;
}
