/** Whether a suspect's effect is confined to a cohort. */
import { column } from '../../stats/moments';
import { baselineMean, focusMean, type Contrast } from '../contrast';
import type { Sample } from '../sample';
import type { Suspect } from '../suspects';
import { findCohorts, type Cohort } from './search';

/** Of labels that pick the same requests, the one most likely to bear on each part. */
const LIKELY_KEYS: Partial<Record<string, RegExp>> = {
  'connection-setup': /region|geo|country|edge/i,
  network: /region|geo|country|edge/i,
  'client-render': /device|browser/i,
  retrieval: /index|collection/i,
  prefill: /template|prompt|^model$/i,
  'model-call': /template|prompt|^model$/i,
};

function candidateLabels({ labels, requests }: Sample, { part }: Suspect) {
  // A cache's state is read by its own rule. After a fallback, the model is a result of the retry.
  const fellBack = part === 'retries' && requests.some((request) => request.call?.fellBack);
  const mechanism = fellBack ? /cache|model|provider|system|server\.address/i : /cache/i;
  return labels.filter(({ key }) => !mechanism.test(key));
}

const cohortsOf = ({ sample }: Contrast, suspect: Suspect, ms: Float64Array): Cohort[] =>
  sample.once(`cohorts ${suspect.stepIds.toSorted().join()}`, () =>
    findCohorts({
      requests: sample.requests,
      labels: candidateLabels(sample, suspect),
      ms,
      usualMs: sample.usualMs,
      preferred: LIKELY_KEYS[suspect.lead.step ?? ''] ?? LIKELY_KEYS[suspect.part],
    }),
  );

function holds(contrast: Contrast, ms: Float64Array, cohort: Cohort): boolean {
  const { members, count, insideMs, outsideMs } = cohort;
  if (!contrast.baseline) {
    const share = focusMean(contrast, Float64Array.from(members));
    return share >= 0.4 && share * (insideMs - outsideMs) >= focusMean(contrast, ms) / 4;
  }
  const usualMs = Math.min(baselineMean(contrast, ms), outsideMs);
  const excess = column(ms.length, (row) => Math.max(0, ms[row]! - usualMs));
  const inside = column(ms.length, (row) => excess[row]! * members[row]!);
  const share = focusMean(contrast, inside) / focusMean(contrast, excess);
  const isConcentrated = share / count >= (2 * (1 - share)) / (ms.length - count);
  return isConcentrated && share >= (cohort.window ? 0.5 : 0.3);
}

/** The cohort is found among all requests, and must then hold much of the effect that is being explained. */
export const confiningCohort = (contrast: Contrast, suspect: Suspect, ms: Float64Array): Cohort | null =>
  cohortsOf(contrast, suspect, ms).find((cohort) => holds(contrast, ms, cohort)) ?? null;
