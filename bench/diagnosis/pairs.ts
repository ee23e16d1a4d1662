/** Measures the comparison on pairs of simulated sets, each read as a user's file would be. */
import { bySide, compare, type Comparison } from '../../src/core/compare';
import { setFromText } from '../../src/core/open';
import { simulateText, type Fault, type FaultName, type Scenario, type Target } from '../../src/core/simulate';
import { english } from '../../src/core/text/message';
import { requireThat, Tally, type Settings } from './tally';
import { STEP_FAULTS, TRUTHS } from './truth';

type Adjust = NonNullable<Scenario['adjust']>;

const SIZES = [60, 150, 400];
const PLANTED_MS = 150;
const PLANTED: FaultName[] = [...STEP_FAULTS, 'app-buffering', 'slow-model', 'engine-queue', 'long-prompts'];

/** Each makes a share of the traffic slower for what it is. */
const MIXES: Record<string, (isSlow: boolean) => Adjust> = {
  route: (isSlow) => (turn) => {
    if (!isSlow) return;
    turn.attributes['http.route'] = '/summarize';
    turn.model.inputTokens *= 7;
  },
  model: (isSlow) => (turn) => {
    turn.attributes['gen_ai.request.model'] = isSlow ? 'chat-large' : 'chat-small';
    if (isSlow) turn.model.basePrefillMs *= 4;
  },
  tenant: (isSlow) => (turn) => {
    if (isSlow) turn.attributes['tenant.id'] = 'stark';
    if (isSlow) turn.app.steps[2]!.ms *= 6;
  },
  'prompt length': (isSlow) => (turn) => void (turn.model.inputTokens *= isSlow ? 7 : 1),
};
const MIX_NAMES = Object.keys(MIXES);

/** Each is made anew for a side, since it may keep state. */
const NOISES: Record<string, () => Adjust> = {
  plain: () => () => {},
  'heavy tail': () => (turn, dice) => void (turn.model.basePrefillMs *= dice.chance(0.05) ? dice.around(4, 0.6) : 1),
  'slow spells': () => {
    let level = 0;
    return (turn, dice) => {
      level = 0.9 * level + Math.log(dice.around(1, 0.12));
      turn.model.basePrefillMs *= Math.exp(level);
    };
  },
};
const NOISE_NAMES = Object.keys(NOISES);

interface PairTrial {
  readonly requests: number;
  readonly noise: string;
  readonly instrumentation: Scenario['instrumentation'];
  readonly fault?: Fault;
  /** The slow kind's share goes from 15% to this. */
  readonly mix?: { readonly by: string; readonly share: number };
}

function comparePair({ requests, noise, instrumentation, fault, mix }: PairTrial, seed: number): Comparison {
  const sides = bySide((side) => {
    const [isAfter, addNoise] = [side === 'after', NOISES[noise]!()];
    const adjust: Adjust = (turn, dice) => {
      addNoise(turn, dice);
      if (mix) MIXES[mix.by]!(dice.chance(isAfter ? mix.share : 0.15))(turn, dice);
      if (fault && isAfter && fault.name === 'long-prompts') turn.attributes['prompt.template_version'] = 'v12';
    };
    const [faults, day] = [fault && isAfter ? [fault] : [], Number(isAfter)];
    const set = setFromText(simulateText({ seed: 2 * seed + day, requests, instrumentation, faults, day, adjust }));
    return { name: side, set, requests: set.requests };
  });
  return compare(sides);
}

/** Sizes, noises and instrumentation take turns. */
const settingOf = (turn: number): PairTrial => ({
  requests: SIZES[turn % 3]!,
  noise: NOISE_NAMES[Math.floor(turn / 3) % 3]!,
  instrumentation: turn % 5 === 0 ? 'full' : 'app',
});

function namesFirst({ diagnosis }: Comparison, { fault, instrumentation }: PairTrial): boolean {
  const [first] = diagnosis.hypotheses;
  const { cause, appCause, subject = '' } = TRUTHS[fault!.name];
  const expected = instrumentation === 'app' ? (appCause ?? cause) : cause;
  return first?.cause === expected && (first.subject ?? '').includes(subject);
}

export function pairs({ seed: firstSeed, runs, misses: showMisses }: Settings): void {
  let seed = firstSeed;
  const measure = (
    title: string,
    count: number,
    trialOf: (turn: number) => PairTrial,
    holds: (result: Comparison, trial: PairTrial) => boolean,
    wanted = true,
  ) => {
    const tally = new Tally();
    for (let turn = 0; turn < (runs ?? count); turn++) {
      const trial = trialOf(turn);
      const result = comparePair(trial, ++seed);
      const isYes = holds(result, trial);
      tally.add(
        isYes,
        'all',
        `requests ${trial.requests}`,
        `noise ${trial.noise}`,
        ...(trial.mix ? [`mix by ${trial.mix.by}`] : []),
      );
      if (showMisses && isYes !== wanted)
        console.log(
          seed,
          JSON.stringify(trial),
          '→',
          english(result.headline.answer),
          english(result.diagnosis.hypotheses[0]?.title ?? ''),
        );
    }
    tally.print(title);
    return tally.share('all');
  };
  const withFault = (turn: number, ms: number, target: Target, names = PLANTED): PairTrial => ({
    ...settingOf(turn),
    fault: { name: names[turn % names.length]!, ms, target },
  });
  const planted = (turn: number) => withFault(turn, PLANTED_MS, { kind: 'everyone' });
  const mixOf = (turn: number, share: number) => ({ by: MIX_NAMES[turn % MIX_NAMES.length]!, share });

  const steady = measure('Pairs: a planted 150 ms is named first', 99, planted, namesFirst);
  requireThat(steady >= 0.95, 'at least 95%');
  const shifting = measure(
    'Pairs: the same, while the mix shifts',
    99,
    (turn) => ({ ...planted(turn), mix: mixOf(turn, 0.45) }),
    namesFirst,
  );
  requireThat(shifting >= 0.95, 'at least 95%');
  const mixed = measure(
    'Pairs: a pure mix shift is called mix-shift',
    108,
    (turn) => ({ ...settingOf(turn), mix: mixOf(turn, 0.45) }),
    ({ verdict }) => verdict === 'mix-shift',
  );
  requireThat(mixed >= 0.9, 'at least 90%');
  const isCalled = (result: Comparison, trial: PairTrial) =>
    result.verdict === 'regressed' && namesFirst(result, trial);
  const steps = PLANTED.slice(0, 4);
  measure(
    'Pairs: 900 ms in a random 8% is called regressed, and named',
    45,
    (turn) => withFault(turn, 900, { kind: 'random', share: 0.08 }, steps),
    isCalled,
  );
  const tenant: Target = { kind: 'cohort', key: 'tenant.id', value: 'hooli' };
  measure(
    'Pairs: 300 ms for one tenant, 15% of requests, is called regressed, and named',
    45,
    (turn) => withFault(turn, 300, tenant, steps),
    isCalled,
  );
  const alarms = measure(
    'Pairs: like against like is called regressed or improved',
    500,
    (turn) => ({ ...settingOf(turn), mix: turn % 7 < 3 ? mixOf(turn, 0.15) : undefined }),
    ({ verdict }) => verdict === 'regressed' || verdict === 'improved',
    false,
  );
  requireThat(alarms <= 0.01, 'at most 1%');
}
