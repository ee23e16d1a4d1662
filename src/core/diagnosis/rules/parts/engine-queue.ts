import { phrase } from '../../../text/phrase';
import { t } from '../../../text/translate';
import { risingConcurrency } from '../../measure-command';
import { loadRelation } from '../relations';
import { gapIn, type Experiment, type PartRule } from '../rule';

export const engineQueue: PartRule = (found) => {
  const load = loadRelation(found);
  const experiment: Experiment = load.isRecurring
    ? {
        title: t('The same traffic with more room'),
        vary: t('Replay it with one more replica, or with a higher limit on concurrent sequences.'),
        hold: t('Hold fixed: questions, arrival times, model, output cap and cache state.'),
      }
    : {
        title: t('The same requests, together and spread out'),
        vary: t('Replay them as they arrived, and again one at a time. Repeat both a few times.'),
        hold: t('Hold fixed: questions, model, output cap and cache state.'),
        measurement: risingConcurrency(found.sample),
      };
  return {
    title: t("Requests wait in the engine's queue"),
    place: t("the engine's queue"),
    evidenceFor: [load.evidence],
    evidenceAgainst: [load.doubt],
    gap: gapIn(
      found,
      t('Why the engine made them wait'),
      phrase(
        'missing.engine-queue',
        "Spans do not say whether batch slots or KV-cache memory ran out. The engine's metrics on cache use and preemptions do.",
      ),
    ),
    experiment,
    risk: phrase(
      'risk.engine-queue',
      "Larger batches slow every stream's tokens, a cap on admissions turns waits into refusals, and replicas cost money.",
    ),
  };
};
