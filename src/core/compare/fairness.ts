/** Whether the sides were run alike. What cannot be checked is named too. */
import { ARM_LABEL } from '../measure/plan';
import type { RequestRecord } from '../model/request';
import { Matching } from '../stats/matching';
import { mean } from '../stats/moments';
import { median } from '../stats/percentile';
import { message, type Text } from '../text/message';
import { formatCount, formatShare } from '../text/numbers';
import type { Failures } from './failures';
import { releaseChanges, Tally } from './label-changes';
import type { Study } from './study';
import { bySide, type FairnessCheck } from './types';
import { listed, valuesText } from './wording';

type Reading = Pick<FairnessCheck, 'status' | 'values'>;

const statusOf = (values: Reading['values'], differs: boolean): Reading['status'] =>
  values.before === null || values.after === null ? 'unknown' : differs ? 'differs' : 'same';

/** Chance exceeds this score for about one check in 160. A warning needs less proof than a named cause. */
const DIFFERS_SCORE = 2.5;

function categories(tally: Tally): Reading {
  const values = bySide((side) => (tally.valuesOn(side).some(({ value }) => value) ? valuesText(tally, side) : null));
  const status = statusOf(values, tally.isTreatment || tally.isShifted(DIFFERS_SCORE));
  if (status !== 'same') return { values, status };
  // Shares that agree are not worth reading twice.
  const names = tally.valuesOn('after').flatMap(({ value }) => value ?? []);
  return { values: bySide(() => listed(names)), status };
}

interface Amount {
  readonly read: (request: RequestRecord) => number | boolean | null | undefined;
  readonly show: (values: Float64Array) => string;
  /** The share by which it must move. */
  readonly minShare?: number;
}

function amounts({ pair }: Study, { read, show, minShare }: Amount): Reading {
  const all = pair.column(read);
  const values = bySide((side) => {
    const recorded = pair.half(all, side).filter((value) => !Number.isNaN(value));
    return recorded.length > 0 ? show(recorded) : null;
  });
  const ungrouped = new Matching(pair.rows, new Uint8Array(all.length));
  return { values, status: statusOf(values, ungrouped.clearChange(all, minShare) !== null) };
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
  const isApart = ({ before, after }: typeof rates, ratio: number) => Math.max(before / after, after / before) > ratio;
  const values = bySide((side) => (Number.isNaN(inFlight[side]) ? null : inFlight[side].toFixed(1)));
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

export function failureCheck({ failed, totals, worse }: Failures): FairnessCheck {
  const values = bySide((side) =>
    totals[side] > 0 ? `${formatCount(failed[side].length)}/${formatCount(totals[side])}` : null,
  );
  return { id: 'failures', title: message('Failed or cancelled'), values, status: statusOf(values, worse !== null) };
}

const showMedian = (values: Float64Array) => formatCount(median(values));

export function fairnessOf(study: Study): FairnessCheck[] {
  const { pair, labels, failures } = study;
  const check = (id: string, title: Text, reading: Reading) => ({ id, title, ...reading });
  const cap: Amount = { read: ({ call }) => call?.maxOutputTokens, show: showMedian };
  const quality: Amount = {
    read: (request) => request.qualityScore,
    show: (all) => String(Number(mean(all).toPrecision(3))),
    minShare: 0.02,
  };
  const ofModel = [
    check('model', message('Model'), categories(Tally.of(pair.sides, 'model'))),
    check('output-cap', message('Output cap'), amounts(study, cap)),
    check(
      'cache',
      message('Cache hit rate'),
      amounts(study, { read: cacheHit, show: (hits) => formatShare(mean(hits)) }),
    ),
    check(
      'input-tokens',
      message('Input tokens, median'),
      amounts(study, { read: (one) => one.inputTokens, show: showMedian }),
    ),
    check(
      'output-tokens',
      message('Output tokens, median'),
      amounts(study, { read: (one) => one.outputTokens, show: showMedian }),
    ),
    check('quality', message('Answer quality'), amounts(study, quality)),
  ];
  const changed = releaseChanges(labels).filter(({ key }) => key !== 'model' && key !== ARM_LABEL);
  const checks = [
    ...changed.slice(0, 5).map(({ key, tally }) => check(`label:${key}`, key, categories(tally))),
    ...(pair.scope === 'total' ? [] : ofModel),
    check('concurrency', message('Requests in flight, mean'), concurrency(study)),
    failureCheck(failures),
  ];
  const order = ['differs', 'same', 'unknown'];
  return checks.sort((a, b) => order.indexOf(a.status) - order.indexOf(b.status));
}
