/** The estimate of the engine's queue, as a diagnosis gives it. */
import { formatRange } from '../../text/numbers';
import { phrase } from '../../text/phrase';
import type { Sample } from '../sample';
import type { EngineQueue, Finding } from '../types';

/** Of the mean wait. */
const NOTABLE_SHARE = 0.2;

export function queueOf(sample: Sample): EngineQueue | undefined {
  if (!sample.engineQueue) return undefined;
  const { meanMs, intervalMs, assumptions } = sample.engineQueue;
  const isRecorded = sample.table.steps.some(({ part }) => part === 'engine-queue');
  const isLarge = intervalMs[0] > 0 && meanMs >= NOTABLE_SHARE * sample.meanWhere(sample.waitMs);
  return { meanMs, intervalMs, assumptions, matters: isLarge && !isRecorded };
}

export function queueFact({ engineQueue, hasUntracedQueue }: Sample): Finding | null {
  if (hasUntracedQueue) {
    return phrase(
      'series.untraced-queue',
      "The metrics show more requests waiting than these traces account for, so the engine's queue is not estimated. The engine may have other traffic, or the metrics' clock may be off.",
    );
  }
  if (!engineQueue) return null;
  const { meanMs, intervalMs, gaugeName: name, assumptions } = engineQueue;
  if (meanMs === 0)
    return phrase('series.none-waiting', '{name} shows no sign that these requests waited for their turn.', { name });
  const [lowMs, highMs] = intervalMs;
  const sentence = phrase(
    'series.queue',
    "Estimated from {name}, not measured: a request spends {meanMs} in the engine's queue on average (95%: {range}).",
    { name, meanMs, lowMs, highMs, range: formatRange(lowMs, highMs) },
  );
  return { ...sentence, followedBy: assumptions };
}
