/** A load generator sees the server as one wait, and has no application, page or trace to change. */
import { runsOf } from '../../../model/load-test';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { shorterPromptAdvice, sizeCaveat } from '../causes/input-size';
import { MORE_CAPACITY } from '../causes/set-load';
import { missingInside, type Advice, type PartRule, type RuleInput } from '../rule';

const ALTERNATING: Advice = {
  experiment: {
    title: message('The same runs, in alternation'),
    vary: message('Repeat these runs in turn from one machine, to tell a slower server from a slower hour.'),
    hold: message('Hold fixed: prompts, output cap and load.'),
  },
  risk: phrase(
    'risk.provider',
    'Another model or region can change answer quality, price and where data is processed.',
  ),
};

const UNLOADED: Advice = {
  experiment: {
    title: message('The same test, one request at a time'),
    vary: message(
      'Run it at concurrency 1. What remains is network and prefill, and the rest was waiting for other requests.',
    ),
    hold: message('Hold fixed: questions, model, output cap and cache state.'),
  },
  risk: MORE_CAPACITY.risk,
};

function adviceFor({ cohort, sample, affected }: RuleInput): Advice {
  const isAboutRuns = cohort?.where.some(({ key }) => key === 'run' || key === 'model');
  if (isAboutRuns) return ALTERNATING;
  if (sample.labels.some(({ key }) => key === 'load')) return MORE_CAPACITY;
  return runsOf(affected).every(({ load }) => load?.concurrency === 1)
    ? shorterPromptAdvice(sample, affected)
    : UNLOADED;
}

export const serverUnderTest: PartRule = (input) => ({
  title: input.contrast.baseline
    ? message('The server answers later')
    : message('The wait is on the server or the way to it'),
  place: message('the server and the network'),
  isAnyStepAdvice: true,
  evidenceAgainst: [sizeCaveat(input)],
  missing: missingInside(
    input,
    message('Inside the server'),
    phrase(
      'missing.under-test',
      'A load generator cannot tell network, queue and prefill apart. If you run the engine, repeat the test with "ttft-lens measure --scrape", which saves its metrics beside the requests.',
    ),
  ),
  ...adviceFor(input),
});
