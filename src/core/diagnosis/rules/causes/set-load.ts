/** In a sweep the load was set on purpose, so it needs no start times and no recurrence to be a cause. */
import { ARM_LABEL } from '../../../measure/plan';
import { setLoadsOf } from '../../../measure/set-loads';
import { loadLabelOf } from '../../../model/load-run';
import { runsOf } from '../../../model/load-test';
import { loadText } from '../../../text/load-test';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import type { Advice, CauseRule } from '../rule';

/** Two runs at one load differ by less. */
const MIN_RATIO = 1.2;

export const MORE_CAPACITY: Advice = {
  experiment: {
    title: message('The same sweep with more capacity'),
    vary: message('Add a replica, or let the engine run more requests at once, and repeat the sweep.'),
    hold: message('Hold fixed: questions, model, output cap and cache state.'),
  },
  risk: phrase('risk.load', 'A cap on concurrency turns waits into refusals, and more capacity costs money.'),
};

export const setLoad: CauseRule = {
  cause: 'load',
  labels: ['load', ARM_LABEL],
  explain({ sample, ms, suspect }) {
    const { key, loads } = sample.once('setLoads', () => setLoadsOf(sample.requests));
    // A recorded queue keeps its own name.
    if (loads.size < 2 || suspect.part === 'engine-queue') return null;
    const runs = sample.once('runs', () => runsOf(sample.requests));
    if (runs.some(({ model, tool }) => model !== runs[0]!.model || tool !== runs[0]!.tool)) return null;
    const labelAt = (row: number) => sample.requests[row]!.labels[key];
    const meansMs = new Map(
      [...loads.keys()].map((label) => [label, sample.meanWhere(ms, (row) => labelAt(row) === label)]),
    );
    const [lightest, heaviest] = [[...loads.values()][0]!, [...loads.values()].at(-1)!];
    const [lightMs, heavyMs] = [meansMs.get(loadLabelOf(lightest))!, meansMs.get(loadLabelOf(heaviest))!];
    if (!(heavyMs > MIN_RATIO * lightMs)) return null;
    return {
      ms: ms.map((_, row) => Math.max(0, (meansMs.get(labelAt(row)!) ?? 0) - lightMs)),
      title: message('The wait grows with load'),
      relation: phrase('load.set', 'It averages {lightMs} at {lightest}, and {heavyMs} at {heaviest}.', {
        lightMs,
        heavyMs,
        lightest: loadText(lightest),
        heaviest: loadText(heaviest),
      }),
      evidenceAgainst: [phrase('load.unseen-queue', 'No queue is recorded here, so what runs short is unknown.')],
      ...MORE_CAPACITY,
    };
  },
};
