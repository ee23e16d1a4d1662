/** What an estimate takes for granted, and what acting on it could cost. */
import type { Finding } from '../diagnosis/types';
import { present, distinctBy } from '../lists';
import { lowerMs, upperMs } from '../model/measure';
import type { Part } from '../model/request';
import { mean } from '../stats/moments';
import { phrase } from '../text/phrase';
import { kindsNamed, stepNamesOf, type Change } from './changes';
import type { StepKind } from './graph';
import { CLOSELY_MS } from './order';
import type { Recording } from './recording';
import { isInPipeline, uncachedTokensOf } from './replay';

const QUEUES: readonly Part[] = ['queue-wait', 'gateway-queue', 'engine-queue'];
/** From this share of the wait on, what a change does to a queue may matter as much as the change. */
const REAL_QUEUE_SHARE = 0.1;
const ORDERS_SHOWN = 2;

function queues({ graphs, recordedMs }: Recording): Finding {
  const queuedMs = graphs.map(({ request }) =>
    request.ledger().reduce((sum, { part, ms }) => sum + (QUEUES.includes(part) ? ms : 0), 0),
  );
  const share = mean(queuedMs) / mean(recordedMs);
  return share >= REAL_QUEUE_SHARE
    ? phrase(
        'what-if.queues',
        'Queues are {share} of this wait, and are not modelled. Less work for each request would shorten them too, and more traffic would lengthen them.',
        { share },
      )
    : phrase('what-if.same-traffic', 'Traffic and queues stay as they were, and other steps take as long as they did.');
}

function unrecorded({ requests, scope }: Recording): Finding | null {
  const open = requests.map((request) => request.metric(scope)).filter(({ ms }) => ms === null);
  if (open.length === 0) return null;
  const restMs = mean(open.map((measure) => (upperMs(measure) ?? Infinity) - lowerMs(measure)!));
  return Number.isFinite(restMs)
    ? phrase(
        'what-if.unrecorded',
        'Only the recorded part of the wait is replayed. The rest, which may be up to {restMs} more, is taken to stay as it is.',
        { restMs },
      )
    : phrase(
        'what-if.unrecorded',
        'Only the recorded part of the wait is replayed. The rest, of unknown length, is taken to stay as it is.',
      );
}

function orders({ order }: Recording, changed: ReadonlySet<StepKind>): Finding[] {
  return order
    .filter(({ first, second, closely, both }) => changed.has(first) && !changed.has(second) && 2 * closely > both)
    .sort((a, b) => b.closely - a.closely)
    .slice(0, ORDERS_SHOWN)
    .map(({ first, second, closely, both }) =>
      phrase(
        'what-if.order',
        '{second} waits for {first}: it started within {closeMs} of its end in {count} of {total} requests.',
        {
          first: first.name,
          second: second.name,
          closeMs: CLOSELY_MS,
          count: closely,
          total: both,
        },
      ),
    );
}

function prompt({ promptCost, graphs }: Recording, share: number): Finding[] {
  if (!promptCost)
    return [
      phrase(
        'what-if.no-slope',
        "These requests do not show the model's time rising with the prompt's length, so no saving is counted for a shorter prompt.",
      ),
    ];
  const { slope, fewestTokens, mostTokens } = promptCost;
  const outside = graphs
    .map((graph) => uncachedTokensOf(graph) * share)
    .filter((tokens) => tokens < fewestTokens || tokens > mostTokens);
  return present([
    phrase(
      'what-if.slope',
      'Each 1,000 uncached input tokens cost {slopeMs}, as fitted on prompts of {fewestTokens} to {mostTokens} tokens.',
      { slopeMs: 1000 * slope, fewestTokens, mostTokens },
    ),
    outside.length > 0 &&
      phrase(
        'what-if.outside-range',
        'Of the changed prompts, {share} lie outside that range, where the slope is only carried on.',
        { share: outside.length / graphs.length },
      ),
  ]);
}

function ofChange(recording: Recording, change: Change): Finding[] {
  if (change.type === 'input-tokens') return prompt(recording, change.share);
  if (change.type === 'cache')
    return [phrase('what-if.cache', 'A cache hit takes no time, and slow requests hit as often as quick ones.')];
  if (change.type !== 'parallel') return [];
  const kinds = change.steps.flatMap((step) => kindsNamed(step, recording.kinds));
  const stages = new Set(kinds.filter(isInPipeline).map(({ step, part }) => (part === 'model-call' ? part : step)));
  return [
    stages.size > 1
      ? phrase('what-if.dependent', "These steps usually need each other's results, and then cannot run together.")
      : phrase(
          'what-if.independent',
          "Timing cannot show whether one step needs another's result: only you know whether these can run together.",
        ),
  ];
}

export function assumptionsOf(recording: Recording, changes: readonly Change[]): Finding[] {
  const { kinds, requests, counted } = recording;
  const changed = new Set(changes.flatMap(stepNamesOf).flatMap((name) => kindsNamed(name, kinds)));
  const all = present([
    ...changes.flatMap((change) => ofChange(recording, change)),
    queues(recording),
    unrecorded(recording),
    ...orders(recording, changed),
    requests.length < counted.length &&
      phrase('what-if.sample', 'An evenly spread sample of {count} requests stands for all {total}.', {
        count: requests.length,
        total: counted.length,
      }),
  ]);
  return distinctBy(all, ({ id, args }) => JSON.stringify([id, args]));
}

export function risksOf({ kinds }: Recording, changes: readonly Change[]): Finding[] {
  const cuts = changes.filter(({ type }) => type !== 'parallel' && type !== 'cache').flatMap(stepNamesOf);
  const steps = new Set(cuts.flatMap((name) => kindsNamed(name, kinds)).map(({ step }) => step));
  const has = (type: Change['type']) => changes.some((change) => change.type === type);
  return present([
    (has('input-tokens') || steps.has('retrieval') || steps.has('rerank')) &&
      phrase(
        'risk.less-context',
        'A shorter prompt, or a lighter search or reranking, can lose the passage that holds the answer. Check answer quality.',
      ),
    (steps.has('guardrail') || steps.has('auth')) &&
      phrase('risk.lighter-check', 'A check that is removed or made lighter lets more through.'),
    has('cache') && phrase('risk.stale-cache', "A cache can serve a stale result, or one user's result to another."),
    has('parallel') &&
      phrase(
        'risk.wasted-work',
        'Steps that run together raise the peak load, and one may work for a request that the other refuses.',
      ),
  ]);
}
