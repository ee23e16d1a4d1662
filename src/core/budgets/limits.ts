/** Which budgets hold, and for which requests. */
import type { Config } from '../config/schema';
import { cached } from '../lists';
import type { Condition } from '../model/condition';
import type { FirstTokenScope, MetricKey, RequestRecord } from '../model/request';
import { isFirstToken } from '../model/scopes';
import { matchesRoute } from '../text/wildcard';
import { PRESETS, withPresetFor } from './presets';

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

type Configured = Config['budgets'][number];

const outside = (budgets: readonly Configured[]): Condition[] =>
  [...new Set(budgets.flatMap(({ route }) => route ?? []))].map((value) => ({ key: 'route', op: '!=', value }));

const isAlike = (a: Configured, b: Configured) =>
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

/** Nobody has set a budget or chosen a preset, so the limit is only what chat commonly aims for. */
export const isGuideline = ({ budgets, preset }: Config): boolean => budgets.length === 0 && preset === 'chat';

/** The first-token limit that a headline, a plot or a list of requests is held against. */
export interface Budget extends Pick<Limit, 'percentile' | 'limitMs'> {
  readonly metric: FirstTokenScope;
}

/** Of the first-token limits that hold for a route, its own before a general one. Null where none does. */
export function budgetFor(config: Config, route?: string): Budget | null {
  const passes = ({ op, value }: Condition) =>
    (route !== undefined && matchesRoute(String(value), route)) === (op === '=');
  const limits = configuredLimits(config).filter(({ metric, where }) => isFirstToken(metric) && where.every(passes));
  const limit = limits.find(({ where }) => where[0]?.op === '=') ?? limits[0];
  return limit
    ? { metric: limit.metric as FirstTokenScope, percentile: limit.percentile, limitMs: limit.limitMs }
    : null;
}

/** Looks at a request's route only where some budget names one. */
export function budgetsByRoute(config: Config): (request: RequestRecord) => Budget | null {
  const namesRoutes = config.budgets.some(({ route }) => route !== undefined);
  const written = new Map<string | undefined, Budget | null>();
  const spoken = new Map<string | undefined, Budget | null>();
  return ({ labels, isVoice }) =>
    cached(isVoice ? spoken : written, namesRoutes ? labels.route : undefined, (route) =>
      budgetFor(withPresetFor(config, isVoice), route),
    );
}

/** The configured limits for these requests. They are held to the `voice` preset only if every answer is spoken. */
export function limitsFor(config: Config, requests: readonly RequestRecord[], target?: Target): Limit[] {
  const answers = requests.filter(({ llm }) => llm);
  return configuredLimits(withPresetFor(config, answers.length > 0 && answers.every(({ isVoice }) => isVoice)), target);
}

/** The one budget that holds for all these requests, or null where there is none or their routes' differ. */
export function sharedBudget(config: Config, requests: readonly RequestRecord[]): Budget | null {
  const budgetOf = budgetsByRoute(config);
  const first = requests[0] ? budgetOf(requests[0]) : null;
  const isSame = (other: Budget | null) =>
    other?.limitMs === first?.limitMs && other?.metric === first?.metric && other?.percentile === first?.percentile;
  return requests.every((request) => isSame(budgetOf(request))) ? first : null;
}
