/** Whether the sides were run alike. What cannot be checked is named too. */
import { ARM_LABEL } from '../measure/plan';
import { LOAD_TOOLS } from '../model/load-run';
import { isLoadTest, runsOf } from '../model/load-test';
import type { RequestRecord } from '../model/request';
import { mean, weightedMean } from '../stats/moments';
import { weightedPercentiles } from '../stats/percentile';
import { listed, message, type Text } from '../text/message';
import { formatCount, formatShare } from '../text/numbers';
import { manyFailed, type Failures } from './failures';
import { releaseChanges } from './label-changes';
import type { Study } from './study';
import { Tally } from './tally';
import { bySide, type BySide, type FairnessCheck, type SideKey } from './types';
import { valuesText } from './wording';

type Reading = Pick<FairnessCheck, 'status' | 'values'>;

function statusOf(values: Reading['values'], differs: boolean): Reading['status'] {
  if (values.before === null || values.after === null) return 'unknown';
  return differs ? 'differs' : 'same';
}

/** Chance exceeds this score for about one check in 160. A warning needs less proof than a named cause. */
const DIFFERS_SCORE = 2.5;
/** Shares this far apart, or amounts in this ratio, are not alike, whether or not chance made them so. */
const FAR_APART = { share: 0.25, ratio: 1.25 };

function categories(tally: Tally): Reading {
  const values = bySide((side) => (tally.valuesOn(side).some(({ value }) => value) ? valuesText(tally, side) : null));
  const status = statusOf(
    values,
    tally.isTreatment || tally.moved >= FAR_APART.share || tally.isShifted(DIFFERS_SCORE),
  );
  if (status !== 'same') return { values, status };
  // Shares that agree are not worth reading twice.
  const names = tally.valuesOn('after').flatMap(({ value }) => value ?? []);
  return { values: bySide(() => listed(names)), status };
}

interface Amount {
  readonly read: (request: RequestRecord) => number | boolean | null | undefined;
  /** `share`: of a yes or no. */
  readonly statistic: 'median' | 'mean' | 'share';
  /** The share by which it must move. */
  readonly minShare?: number;
}

const SHOW: Record<Amount['statistic'], (value: number) => string> = {
  median: formatCount,
  mean: (value) => String(Number(value.toPrecision(3))),
  share: formatShare,
};

const isApart = ({ before, after }: BySide<number>, ratio: number) => Math.max(before / after, after / before) > ratio;

function amounts({ pair, matching }: Study, { read, statistic, minShare }: Amount): Reading {
  const all = pair.column(read);
  const figures = bySide((side) => {
    const isRecorded = (_: number, at: number) => !Number.isNaN(all[pair.rows[side][at]!]);
    const recorded = pair.half(all, side).filter(isRecorded);
    const weights = pair.half(pair.weights, side).filter(isRecorded);
    return statistic === 'median' ? weightedPercentiles(recorded, weights, [50])[0]! : weightedMean(recorded, weights);
  });
  const values = bySide((side) => (Number.isNaN(figures[side]) ? null : SHOW[statistic](figures[side])));
  const isFarApart =
    statistic === 'share'
      ? Math.abs(figures.after - figures.before) >= FAR_APART.share
      : isApart(figures, FAR_APART.ratio);
  return { values, status: statusOf(values, isFarApart || matching.ungrouped.clearChange(all, minShare) !== null) };
}

/** Two recordings of one load always differ somewhat. */
const LOAD_RATIO = { arrivals: 1.4, inFlight: 1.25 };

/** Slowness itself raises the number in flight, so the sides differ only if arrivals do too. */
function concurrency({ pair }: Study): Reading {
  const inFlight = bySide((side) => mean(pair.half(pair.inFlight, side)) + 1);
  const rates = bySide((side) => {
    const times = pair.sides[side].flatMap(({ startEpochMs }) => startEpochMs ?? []);
    return times.length / (times.at(-1)! - times[0]!);
  });
  // Sampled traces do not show how many others were in flight.
  const isUnseen = (side: SideKey) =>
    Number.isNaN(inFlight[side]) || pair.sides[side].some(({ weight }) => weight !== 1);
  const values = bySide((side) => (isUnseen(side) ? null : inFlight[side].toFixed(1)));
  return {
    values,
    status: statusOf(values, isApart(rates, LOAD_RATIO.arrivals) && isApart(inFlight, LOAD_RATIO.inFlight)),
  };
}

/** A few tokens of a chat template are cached in nearly every call, so it takes half the prompt to count. */
function cacheHit({ labels, call, inputTokens }: RequestRecord): boolean | null {
  if (labels.cache) return labels.cache === 'hit';
  return call?.cachedInputTokens == null || !inputTokens ? null : call.cachedInputTokens >= inputTokens / 2;
}

/** Each has its own meaning of a first token. */
function tools({ pair }: Study): Reading {
  const names = bySide((side) => [...new Set(runsOf(pair.sides[side]).map(({ tool }) => LOAD_TOOLS[tool]))].sort());
  const values = bySide((side) => names[side].join(', ') || null);
  return { values, status: statusOf(values, values.before !== values.after) };
}

export function failureCheck(failures: Failures): FairnessCheck {
  const { failed, totals, worse } = failures;
  const values = bySide((side) =>
    totals[side] > 0 ? `${formatCount(failed[side].length)}/${formatCount(totals[side])}` : null,
  );
  return {
    id: 'failures',
    title: message('Failed or cancelled'),
    values,
    status: statusOf(values, worse !== null || manyFailed(failures)),
  };
}

export function fairnessOf(study: Study): FairnessCheck[] {
  const { pair, labels, failures } = study;
  const check = (id: string, title: Text, reading: Reading) => ({ id, title, ...reading });
  const cap: Amount = { read: ({ call }) => call?.maxOutputTokens, statistic: 'median' };
  const quality: Amount = {
    read: (request) => request.qualityScore,
    statistic: 'mean',
    minShare: 0.02,
  };
  const ofModel = [
    check('model', message('Model'), categories(Tally.of(pair, 'model'))),
    check('output-cap', message('Output cap'), amounts(study, cap)),
    check('cache', message('Cache hit rate'), amounts(study, { read: cacheHit, statistic: 'share' })),
    check(
      'input-tokens',
      message('Input tokens, median'),
      amounts(study, { read: (one) => one.inputTokens, statistic: 'median' }),
    ),
    check(
      'output-tokens',
      message('Output tokens, median'),
      amounts(study, { read: (one) => one.outputTokens, statistic: 'median' }),
    ),
    check('quality', message('Answer quality'), amounts(study, quality)),
  ];
  const isTest = isLoadTest(pair.requests);
  const checkedApart = ['model', ARM_LABEL, ...(isTest ? ['load', 'run'] : [])];
  const changed = releaseChanges(labels).filter(({ key }) => !checkedApart.includes(key));
  const checks = [
    ...changed.slice(0, 5).map(({ key, tally }) => check(`label:${key}`, key, categories(tally))),
    ...(pair.scope === 'total' ? [] : ofModel),
    ...(isTest
      ? [
          check('load', message('Load'), categories(Tally.of(pair, 'load'))),
          check('tool', message('Load generator'), tools(study)),
        ]
      : []),
    check('concurrency', message('Requests in flight, mean'), concurrency(study)),
    failureCheck(failures),
  ];
  const order = ['differs', 'same', 'unknown'];
  return checks.sort((a, b) => order.indexOf(a.status) - order.indexOf(b.status));
}
