/** Which budgets hold, and for which requests. */
import { PRESETS } from '../budgets';
import type { Config } from '../config/schema';
import type { Condition } from '../model/condition';
import type { MetricKey } from '../model/request';
import { isFirstToken } from '../model/scopes';

export interface Limit {
  readonly metric: MetricKey;
  readonly percentile: number;
  readonly limitMs: number;
  readonly where: readonly Condition[];
  /** It is left out where nothing is there to judge, and is not reported as undecided. */
  readonly isOptional?: boolean;
}

export interface Target {
  readonly metric?: MetricKey;
  readonly percentile?: number;
}

export const limitOf = (limitMs: number, { metric = 'client', percentile = 95 }: Target = {}): Limit => ({
  metric,
  percentile,
  limitMs,
  where: [],
});

/** `target` is what the preset's first-token limit is held against. */
export function presetLimits(name: Config['preset'], target?: Target): Limit[] {
  const { firstTokenMs, betweenTokens } = PRESETS[name];
  // A preset that does not judge the first token still wants text as fast as people read it.
  const pace = firstTokenMs === null ? PRESETS.rag.betweenTokens : betweenTokens;
  return [
    ...(firstTokenMs === null ? [] : [limitOf(firstTokenMs, target)]),
    ...(pace
      ? [
          {
            ...limitOf(pace.ms + pace.toleranceMs, { metric: 'timePerOutputToken' }),
            isOptional: firstTokenMs !== null,
          },
        ]
      : []),
  ];
}

type Budget = Config['budgets'][number];

const outside = (budgets: readonly Budget[]): Condition[] =>
  [...new Set(budgets.flatMap(({ route }) => route ?? []))].map((value) => ({ key: 'route', op: '!=', value }));

const isAlike = (a: Budget, b: Budget) =>
  a.percentile === b.percentile && (a.metric === b.metric || (isFirstToken(a.metric) && isFirstToken(b.metric)));

/** A route's own budget replaces the like one for all routes, and the preset holds for routes that have none. */
export function configuredLimits({ budgets, preset }: Config, target?: Target): Limit[] {
  const own = budgets.map((budget): Limit => {
    const { route, metric, percentile, limitMs } = budget;
    const where: Condition[] =
      route === undefined
        ? outside(budgets.filter((other) => isAlike(budget, other)))
        : [{ key: 'route', op: '=', value: route }];
    return { metric, percentile, limitMs, where, isOptional: route === undefined && where.length > 0 };
  });
  const firstToken = budgets.filter(({ metric }) => isFirstToken(metric));
  if (firstToken.some(({ route }) => route === undefined)) return own;
  const where = outside(firstToken);
  const rest = presetLimits(preset, target).map((limit) =>
    where.length > 0 ? { ...limit, where, isOptional: true } : limit,
  );
  return [...own, ...rest];
}
