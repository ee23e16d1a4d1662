/** What the rules about the answer after its first token share. */
import type { Preset } from '../../../budgets';
import { present } from '../../../lists';
import { intervalAround } from '../../../stats/distributions';
import { meanOf } from '../../../stats/estimator';
import { pick, variance, weightedMean } from '../../../stats/moments';
import type { Phrase } from '../../../text/phrase';
import { episodeOf, type RankedHypothesis } from '../../assemble';
import { episodeSentence, titleWithin } from '../../cohorts/describe';
import { cohortEvidence } from '../../cohorts/evidence';
import { findCohorts, type Cohort } from '../../cohorts/search';
import { about, paragraph } from '../../finding';
import { hypothesisOf } from '../../hypothesis';
import type { Sample } from '../../sample';
import type { RuleOutput } from '../rule';

/** The requests whose stream is timed. */
export interface Streams {
  readonly sample: Sample;
  readonly preset: Preset;
  /** The median time from first to last content. */
  readonly usualMs: number;
  /** Each answer's longest pause beyond its usual gap; 0 where there is none, or single gaps are not recorded. */
  readonly stallMs: Float64Array;
  /** Each answer's time for a token, or a chunk where tokens are not counted, leaving out that pause. */
  readonly paceMs: Float64Array;
  /** The median number of those in an answer. */
  readonly usualLength: number;
}

export type StreamRule = (streams: Streams) => RankedHypothesis | null;

export const cohortIn = ({ sample, usualMs }: Streams, ms: Float64Array): Cohort | null =>
  findCohorts({ requests: sample.requests, labels: sample.labels, ms, usualMs })[0] ?? null;

export interface StreamFinding extends RuleOutput {
  readonly cause: string;
  readonly sentence: Phrase;
  /** What it costs each answer. */
  readonly ms: Float64Array;
  /** 1 for the answers that it is about. */
  readonly affected: Float64Array;
  readonly cohort: Cohort | null;
  /** The column that the cohort was found in, if not `ms`. */
  readonly cohortMs?: Float64Array;
}

export function streamHypothesis({ sample, usualMs }: Streams, finding: StreamFinding): RankedHypothesis {
  const { cause, ms, affected, cohort, experiment, risk } = finding;
  const requests = sample.where((row) => affected[row]);
  const weights = affected.map((isAffected, row) => isAffected * sample.requests[row]!.weight);
  const explainsMs = weightedMean(ms, weights);
  const estimate = cohort?.window ? null : meanOf(sample.requests, ms, weights);
  const interval = estimate && intervalAround(estimate, 95);
  const confined = cohort ? cohortEvidence(sample, finding.cohortMs ?? ms, cohort) : { pro: [], con: [] };
  const isStrong = requests.length >= 10 && explainsMs >= usualMs / 2 && !cohort?.window && !sample.lacksFirstContent;
  return {
    hypothesis: hypothesisOf(
      about(requests, paragraph(finding.sentence.id, [finding.sentence, cohort && episodeSentence(sample, cohort)])),
      {
        title: titleWithin(finding.title, sample, cohort),
        question: 'streaming',
        cause,
        where: cohort?.where,
        explainsMs,
        intervalMs: interval,
        strength: isStrong ? 'strong' : requests.length >= 5 ? 'moderate' : 'weak',
        evidenceFor: [...(finding.evidenceFor ?? []), ...confined.pro],
        evidenceAgainst: [...confined.con, ...(finding.evidenceAgainst ?? [])],
      },
    ),
    experiment,
    risk,
    missingEvidence: present([finding.missing]),
    episode: episodeOf(cohort, finding.title, finding.sentence),
    spreadMs: Math.sqrt(variance(pick(ms, (row) => affected[row]))),
  };
}
