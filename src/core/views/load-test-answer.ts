/** The first sentences for a load test, where failures and the curve against load say more than the one step that it sees. */
import { overBudget } from '../budgets';
import type { Config } from '../config/schema';
import { hasManyFailures } from '../diagnosis/load-test';
import type { Diagnosis } from '../diagnosis/types';
import { isMost } from '../lists';
import { neverAnswered } from '../model/load-test';
import type { Requests } from '../model/request';
import { joined, message, type Text } from '../text/message';
import { aboutSweep, sweepsOf, type Sweep } from './sweep';

interface Sentences {
  readonly title: Text;
  readonly detail: readonly Text[];
  readonly why: Text | null;
  readonly toTry: Text | null;
}

/** More would be a list, and each has its own table below. */
const SWEEPS_TOLD = 3;
/** With fewer over the budget, it holds at P95. */
const OVER_BUDGET_SHARE = 0.05;

const tryFirst = (advice: Text) => message('Try first: {advice}', { advice });

/** A median over all its loads describes none of them, so a sweep leads with the curve. A guideline does not lead. */
function ofSweeps(usual: Sentences, [first, ...others]: readonly [Sweep, ...Sweep[]]): Sentences {
  const { growth, verdict, budget, toTry } = first;
  const [title, second] = verdict && !budget!.isGuideline ? [verdict, growth] : [growth, verdict];
  const rest = [second, ...others.slice(0, SWEEPS_TOLD - 1).map((one) => aboutSweep(one, one.verdict ?? one.growth))];
  const sentences = rest.flatMap((change) => (change ? message('{change}.', { change }) : []));
  const advice = toTry ? tryFirst(toTry) : usual.toTry;
  return {
    title: aboutSweep(first, title),
    detail: [message('All loads together: {headline}', { headline: usual.title }), ...usual.detail],
    why: sentences.length > 0 ? joined(sentences) : usual.why,
    toTry: others.length > 0 ? null : advice,
  };
}

function againstFailures(requests: Requests): Text {
  const kinds = requests.flatMap(({ loadTest }) => loadTest?.failure ?? []);
  const areMost = (pattern: RegExp) => isMost(kinds, (kind) => pattern.test(kind));
  if (areMost(/^429$/)) return message('Lower the load or raise the rate limit, and run it again.');
  if (areMost(/^40[0-4]$/)) return message("Check the address, the key, the model's name and the prompts' length.");
  if (areMost(/^short-answer$/)) return message('Use prompts that get longer answers, and run it again.');
  return message("Read the server's log for the failures, and run it again at a lighter load.");
}

export function loadTestSentences(
  usual: Sentences,
  requests: Requests,
  diagnosis: Diagnosis,
  config: Config,
): Sentences {
  const [sweep, ...others] = sweepsOf(requests, config);
  if (sweep) return ofSweeps(usual, [sweep, ...others]);
  const lead = diagnosis.hypotheses.find(({ toTry }) => toTry);
  // Where runs are compared, which of them is slow comes first. The headline has the failures.
  if (hasManyFailures(requests) && !lead?.where.length) {
    const why = message('So many failed that the figures describe only part of the load.');
    return { ...usual, why, toTry: tryFirst(againstFailures(requests)) };
  }
  if (requests.every(neverAnswered)) return { ...usual, why: null, toTry: null };
  if (lead && (lead.cause !== 'server-wait' || lead.where.length > 0 || diagnosis.incidents?.length)) return usual;
  const isOver = overBudget(config, requests).length > OVER_BUDGET_SHARE * requests.length;
  const why = message("A load test sees the wait as one piece: the network, the engine's queue and prefill.");
  return { ...usual, why, toTry: isOver ? usual.toTry : null };
}
