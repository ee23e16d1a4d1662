/** Whether a suspect's effect is confined to a cohort. */
import type { Topic } from '../../labels/meanings';
import { column } from '../../stats/moments';
import { baselineMean, focusMean, type Contrast } from '../contrast';
import type { Sample } from '../sample';
import type { Suspect } from '../suspects';
import { findCohorts, type Cohort } from './search';

/** Of labels that pick the same requests, the one most likely to bear on each part. */
const LIKELY_TOPICS: Partial<Record<string, readonly Topic[]>> = {
  'connection-setup': ['region'],
  network: ['region'],
  'client-render': ['device'],
  retrieval: ['index'],
  prefill: ['prompt', 'model'],
  'model-call': ['prompt', 'model'],
};

function candidateLabels({ labels, requests }: Sample, { part }: Suspect) {
  // A cache's state is read by its own rule. After a fallback, the model is a result of the retry.
  const fellBack = part === 'retries' && requests.some((request) => request.call?.fellBack);
  return labels.filter(({ topic }) => topic !== 'cache' && !(fellBack && (topic === 'model' || topic === 'provider')));
}

const cohortsOf = ({ sample }: Contrast, suspect: Suspect, ms: Float64Array): Cohort[] =>
  sample.once(`cohorts ${suspect.stepIds.toSorted().join()}`, () =>
    findCohorts({
      requests: sample.requests,
      labels: candidateLabels(sample, suspect),
      ms,
      usualMs: sample.usualMs,
      preferred: LIKELY_TOPICS[suspect.mainStep.step ?? ''] ?? LIKELY_TOPICS[suspect.part],
    }),
  );

/** To speak for the typical requests, a cohort must hold much of them, and its excess much of their time. */
const OF_TYPICAL = { requests: 0.4, time: 0.25 };

/** The share of the slow requests' excess that it must hold. A window can be put anywhere, so it needs more. */
const OF_EXCESS = { label: 0.3, window: 0.5 };

function holds(contrast: Contrast, ms: Float64Array, cohort: Cohort): boolean {
  const { members, count, insideMs, outsideMs } = cohort;
  if (!contrast.baseline) {
    const share = focusMean(contrast, Float64Array.from(members));
    return share >= OF_TYPICAL.requests && share * (insideMs - outsideMs) >= OF_TYPICAL.time * focusMean(contrast, ms);
  }
  const usualMs = Math.min(baselineMean(contrast, ms), outsideMs);
  const excess = column(ms.length, (row) => Math.max(0, ms[row]! - usualMs));
  const inside = column(ms.length, (row) => excess[row]! * members[row]!);
  const share = focusMean(contrast, inside) / focusMean(contrast, excess);
  const isConcentrated = share / count >= (2 * (1 - share)) / (ms.length - count);
  return isConcentrated && share >= OF_EXCESS[cohort.window ? 'window' : 'label'];
}

/** The cohort is found among all requests, and must then hold much of the effect that is being explained. */
export const confiningCohort = (contrast: Contrast, suspect: Suspect, ms: Float64Array): Cohort | null =>
  cohortsOf(contrast, suspect, ms).find((cohort) => holds(contrast, ms, cohort)) ?? null;
