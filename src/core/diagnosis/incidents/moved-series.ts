/** The series that stood at another level during an incident than before it. */
import { distinctBy } from '../../lists';
import type { Series } from '../../model/series';
import { withUse } from '../../series/choose';
import { levelOf, Times, type Level } from '../../series/reading';
import { formatLevel, namesAmong } from '../../series/words';
import { phrase } from '../../text/phrase';
import type { Sample } from '../sample';
import { ENGINE_USES, FEWEST_POINTS, nameIn, RUNTIME_USES, signIn } from '../series/signs';
import type { Finding } from '../types';
import type { Period } from './periods';

/** Among hundreds of series some move by chance, so one of unknown meaning must move far. A steady drift, such as an uptime, reaches 1.73 standard deviations. */
const MOVED = { ratio: 2, standardDeviations: 2, points: 3 };
const MOST = { known: 3, others: 2 };
/** An engine's other metrics mostly repeat that it was slow or busy. */
const OF_AN_ENGINE = /^(vllm|sglang|tgi|llamacpp)[:_]/;

/** How far it moved, in the standard deviations of both periods together, or 0. */
function distanceMoved(before: Level, during: Level): number {
  const [low, high] = [before.mean, during.mean].map(Math.abs).sort((a, b) => a - b) as [number, number];
  if (Math.min(before.points, during.points) < MOVED.points || high <= MOVED.ratio * low) return 0;
  const spread = Math.max(before.standardDeviation + during.standardDeviation, high / 100);
  const distance = Math.abs(during.mean - before.mean) / spread;
  return distance > MOVED.standardDeviations ? distance : 0;
}

export function movedSeries(sample: Sample, { since, from, to }: Period): Record<'known' | 'others', Finding[]> {
  const { requests, series, waitMs } = sample;
  const epochMs = (row: number) => requests[row]!.startEpochMs!;
  const during = new Times([[epochMs(from), epochMs(to - 1)]]);
  const before = new Times([[epochMs(since), epochMs(from - 1)]]);
  const levelsOf = (group: readonly Series[]) => [levelOf(group, before, during), levelOf(group, during)] as const;
  const sentenceOf = (id: string, name: string, was: Level, is: Level) =>
    phrase(id, '{name} went from {before} to {during} then.', {
      name,
      before: formatLevel(is.highest.unit, was.mean),
      during: formatLevel(is.highest.unit, is.mean),
    });
  const slowMs =
    sample.meanWhere(waitMs, (row) => row >= from && row < to) -
    sample.meanWhere(waitMs, (row) => row >= since && row < from);

  const known = [...ENGINE_USES, ...RUNTIME_USES].flatMap((use) => {
    const group = withUse(series, use);
    const [was, is] = levelsOf(group);
    if (!was || !is || was.points < FEWEST_POINTS.seen || !signIn(sample, group, is, was, slowMs)?.isSeen) return [];
    // A cache that was full before the incident did not move with it.
    const wasSoBefore = use === 'kv-cache' && signIn(sample, group, was, null, slowMs)?.isSeen;
    return wasSoBefore ? [] : sentenceOf(`series.${use}`, nameIn(sample, group, is), was, is);
  });
  const others = withUse(series, 'other')
    .filter(({ name }) => !OF_AN_ENGINE.test(name))
    .flatMap((one) => {
      const [was, is] = levelsOf([one]);
      const distance = was && is ? distanceMoved(was, is) : 0;
      return distance > 0 ? { one, distance, was: was!, is: is! } : [];
    })
    .sort((a, b) => b.distance - a.distance);
  return {
    known: known.slice(0, MOST.known),
    others: distinctBy(others, ({ one }) => one.name)
      .slice(0, MOST.others)
      .map(({ one, was, is }) => sentenceOf('series.other', namesAmong(series)(one), was, is)),
  };
}
