/** Pairs built by hand, with names and noise that owe nothing to the simulator. */
import { compare } from '../../../src/core/compare';
import { measured } from '../../../src/core/model/measure';
import { segment, setOf } from '../diagnosis/records';

export const normal = (draw) => Math.sqrt(-2 * Math.log(1 - draw.unit())) * Math.cos(2 * Math.PI * draw.unit());

/** Each gives a factor for one duration. `drifting` is slow and quick for some ten requests at a time. */
export const NOISES = {
  plain: (draw) => () => Math.exp(0.25 * normal(draw)),
  heavy: (draw) => () => Math.exp(0.3 * normal(draw)) * (draw.unit() < 0.05 ? 1 / (1 - draw.unit()) ** 0.6 + 2 : 1),
  drifting: (draw) => {
    let level = normal(draw);
    return () => {
      level = 0.9 * level + Math.sqrt(1 - 0.9 ** 2) * normal(draw);
      return Math.exp(0.2 * level + 0.2 * normal(draw));
    };
  },
};

/** `change(turn, draw, index)` edits each request's plan before it is made into a record. */
export function side({ count = 300, seed = 1, noise = 'plain', change = () => {} } = {}) {
  let factor;
  const set = setOf(
    count,
    (index, draw) => {
      factor ??= NOISES[noise](draw);
      const turn = {
        labels: {
          route: '/ask',
          model: 'm-1',
          'account.segment': draw.of(['a', 'b', 'c', 'd', 'e']),
          site: draw.of(['x', 'y']),
        },
        steps: { lookup: 200 * factor(), sort: 60 },
        callMs: 250 * factor(),
        inputTokens: Math.round(1000 * Math.exp(0.4 * normal(draw))),
        outputTokens: Math.round(80 * Math.exp(0.3 * normal(draw))),
        tokenMs: 15 * Math.exp(0.1 * normal(draw)),
        more: {},
      };
      change(turn, draw, index);
      const { labels, inputTokens, outputTokens, tokenMs } = turn;
      const call = segment('model-call', 'call', turn.callMs + 0.1 * inputTokens, { scope: 'modelCall' });
      const steps = Object.entries(turn.steps).map(([name, ms]) =>
        segment(name === 'gap' ? 'uninstrumented-gap' : 'app-step', name, ms),
      );
      const ledger = [...steps, ...(turn.afterSteps?.(call) ?? [call])];
      const totalMs = [...steps, call].reduce((ms, one) => ms + one.ms, tokenMs * (outputTokens - 1));
      const metrics = { timePerOutputToken: measured(tokenMs), total: measured(totalMs) };
      return { ledger, labels, inputTokens, outputTokens, metrics, ...turn.more };
    },
    { seed },
  );
  return { name: `seed ${seed}`, set, requests: set.requests };
}

export function compared({ before, after, both = () => {}, seed = 1, options, ...common } = {}) {
  const make = (change, offset) =>
    side({ ...common, seed: 2 * seed + offset, change: (...args) => (both(...args), change?.(...args)) });
  return compare({ before: make(before, 0), after: make(after, 1) }, options);
}

/** This share of the requests are of a kind that takes 900 ms longer. */
export const slowKind = (key, share) => (turn, draw) => {
  const isSlow = draw.unit() < share;
  turn.labels[key] = isSlow ? 'bulk' : 'quick';
  if (isSlow) turn.callMs += 900;
};
