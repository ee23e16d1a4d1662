import { percentile } from '../../../stats/percentile';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import type { Sample } from '../../sample';
import { costOfFlag } from '../relations';
import type { RuleInput, CauseRule, Explanation } from '../rule';

const MISS = /^(miss|missed|false|no|0|cold)$/i;
const HIT = /^(hit|true|yes|1|warm)$/i;

/** One column for each label that names a cache: 1 for a miss, 0 for a hit. */
function labelledMisses({ labels }: Sample): Float64Array[] {
  return labels
    .filter(({ topic }) => topic === 'cache')
    .map(({ namesMiss, values, codes }) => {
      const isYesOrNo = (value: string) => !/^(hit|miss)/i.test(value);
      const flags = values.map((value) => {
        const flag = MISS.test(value) ? 1 : HIT.test(value) ? 0 : NaN;
        return namesMiss && isYesOrNo(value) ? 1 - flag : flag;
      });
      return Float64Array.from(codes, (code) => flags[code - 1] ?? NaN);
    });
}

/** A miss reads less than half of what a good hit does. */
function prefixMisses(sample: Sample): Float64Array {
  const cached = sample.column((request) => request.call?.cachedInputTokens);
  const hitTokens = percentile(
    cached.filter((tokens) => tokens > 0),
    50,
  );
  return cached.map((tokens) => (tokens >= 0 && hitTokens > 0 ? Number(tokens < hitTokens / 2) : NaN));
}

function explainMisses(input: RuleInput, misses: Float64Array, isPrefix: boolean): Explanation | null {
  const cost = costOfFlag(input, misses);
  if (!cost) return null;
  const { ms, flagged, withMs, withoutMs, caveat } = cost;
  const share = input.sample.meanWhere(misses, (row) => misses[row]! >= 0);
  return {
    ms,
    title: isPrefix ? message('The prompt prefix misses the cache') : message('Cache misses are slow'),
    relation: phrase('cache.cost', 'It takes {withMs} on a cache miss and {withoutMs} on a hit.', {
      withMs,
      withoutMs,
    }),
    evidenceFor: [about(flagged, phrase('cache.misses', '{share} of the requests miss.', { share }))],
    evidenceAgainst: [caveat],
    experiment: {
      title: message('Cold against warm cache'),
      vary: isPrefix
        ? message(
            'Send each prompt twice. Then put the unchanging part first, and route a conversation to one replica.',
          )
        : message('Send each question twice, so that the second hits the cache.'),
      hold: message('Hold fixed: questions, model, output cap and concurrency.'),
      measurement: isPrefix ? { like: flagged, vary: 'cache' } : undefined,
    },
    risk: isPrefix
      ? phrase(
          'risk.prefix-cache',
          'Reordering a prompt can change answers, and sticky routing loads replicas unevenly.',
        )
      : phrase('risk.cache', "A longer-lived or looser cache serves stale results, and must not mix tenants' data."),
  };
}

const MODEL_PARTS = ['prefill', 'model-call', 'server-wait'];
const CACHEABLE_PARTS = [...MODEL_PARTS, 'app-step', 'prior-model-call', 'uninstrumented-gap'];

export const cacheMiss: CauseRule = {
  cause: 'cache-miss',
  spansParts: true,
  explain(input) {
    const { sample, suspect } = input;
    if (!CACHEABLE_PARTS.includes(suspect.part)) return null;
    let best = MODEL_PARTS.includes(suspect.part)
      ? explainMisses(
          input,
          sample.once('prefixMisses', () => prefixMisses(sample)),
          true,
        )
      : null;
    for (const misses of sample.once('misses', () => labelledMisses(sample)))
      best ??= explainMisses(input, misses, false);
    return best;
  },
};
