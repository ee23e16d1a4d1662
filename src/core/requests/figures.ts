/** A request's figures at each milestone, covering all of its readings. */
import { bounded, covering, lowerMs, unknown, type Measure } from '../model/measure';
import { METRIC_KEYS, SLICE_KEYS, type MetricKey, type OpenQuestion, type SliceKey } from '../model/request';
import { answerFactsOf, type AnswerFacts } from './answer-facts';
import { MISSING } from './ledger/segment-names';
import { sliceLimitsOf, sliceOf } from './ledger/slices';
import { hasOpenQueue, headlineScopeOf, metricsOf } from './metrics';
import type { Readings } from './readings';
import type { Rebuilt } from './rebuild';
import { chunksOf, type Series } from './streaming';
import { beginsUnseen } from './tree/node';

export interface Figures {
  readonly about: AnswerFacts;
  readonly chunks: readonly Series[];
  readonly metrics: Record<MetricKey, Measure>;
  /** Only where there are several readings. Otherwise slices are worked out from the ledger when they are asked for. */
  readonly slices?: Record<SliceKey, Measure>;
}

const WHY_OPEN = { 'spoke-before-tool': MISSING.spokeBeforeTool, 'which-call': MISSING.whichCall };

/** The figures that depend on when the call was sent. */
const OF_ONE_CALL: readonly (MetricKey | SliceKey)[] = [
  'modelCall',
  'engine',
  'beforeModelCall',
  'T3',
  'forwarding',
  'retrieval',
  'contextAssembly',
  'T4',
  'T5',
];

function figuresOfOne(rebuilt: Rebuilt): Figures {
  const [about, chunks] = [answerFactsOf(rebuilt), chunksOf(rebuilt)];
  const tokens = { output: about.outputTokens ?? null, reasoning: about.reasoningTokens ?? null };
  return { about, chunks, metrics: metricsOf(rebuilt, chunks, tokens) };
}

export function figuresOf({ earliest, others, isPartial, question }: Readings): Figures {
  const own = figuresOfOne(earliest);
  if (!question) return own;
  const missing = WHY_OPEN[question];
  const cover = <Key extends MetricKey | SliceKey>(keys: readonly Key[], read: (key: Key) => Measure[]) =>
    Object.fromEntries(
      keys.map((key) => [
        key,
        isPartial && OF_ONE_CALL.includes(key) ? unknown(missing) : covering(read(key), missing),
      ]),
    ) as Record<Key, Measure>;
  const metrics = [own, ...others.map(figuresOfOne)].map((figures) => figures.metrics);
  const ledgers = [earliest, ...others].map((reading) => ({
    ledger: () => reading.ledger,
    limits: sliceLimitsOf(reading),
  }));
  const scope = headlineScopeOf(earliest);
  // A reading that lacks the request's scope still took no less than the earliest, which is all that is known then.
  const covered = cover(METRIC_KEYS, (key) => metrics.map((of) => of[key]));
  if (lowerMs(covered[scope]) !== lowerMs(own.metrics[scope]))
    covered[scope] = bounded(earliest.wait.minMs, null, undefined, missing);
  return {
    ...own,
    metrics: covered,
    slices: cover(SLICE_KEYS, (key) => ledgers.map((one) => sliceOf(key, one, one.limits))),
  };
}

/** The pace of output is the final answer's, at either milestone. */
export function withFinalAnswer(first: Figures, final: Figures): Figures {
  const { timePerOutputToken, interChunk, longestStall, finalAnswer } = final.metrics;
  return {
    ...first,
    chunks: final.chunks,
    metrics: { ...first.metrics, timePerOutputToken, interChunk, longestStall, finalAnswer },
  };
}

const NONE: readonly OpenQuestion[] = [];

export function openQuestionsOf({ earliest: { application, wait }, question }: Readings): readonly OpenQuestion[] {
  const questions: OpenQuestion[] = question ? [question] : [];
  if (application[0] && beginsUnseen(application[0])) questions.push('start');
  if (hasOpenQueue(application) && !wait.at('application')!.exact) questions.push('queue-wait');
  return questions.length > 0 ? questions : NONE;
}
