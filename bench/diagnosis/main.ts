/**
 * Measures the diagnosis on simulated sets with known faults.
 * Usage: npm run bench:diagnosis -- [PART…] [--seed N] [--runs N] [--misses]. Without a part, it runs all of `PARTS`.
 */
import { parseArgs } from 'node:util';
import { diagnose } from '../../src/core/diagnosis';
import { setFromText } from '../../src/core/open';
import { FAULT_NAMES, simulateText, type FaultName } from '../../src/core/simulate';
import { english } from '../../src/core/text/message';
import { pairs } from './pairs';
import { services } from './services';
import { requireThat, Tally, type Settings } from './tally';
import { claimsEngine, inventsCohort, run, scenarioOf, type Trial } from './trial';
import { STEP_FAULTS, TRUTHS } from './truth';
import { conversations, verdicts } from './verdicts';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', default: '900000' }, runs: { type: 'string' }, misses: { type: 'boolean' } },
});
const settings: Settings = {
  seed: Number(options.seed),
  runs: options.runs === undefined ? undefined : Number(options.runs),
  misses: options.misses ?? false,
};

const SIZES_MS = [400, 800, 1600];
const SET_SIZES = [60, 150, 400];
const INSTRUMENTATIONS = ['full', 'app'] as const;

let { seed } = settings;

const engineClaims = new Tally();

function attempt(trial: Omit<Trial, 'seed'>) {
  const outcome = run({ ...trial, seed: ++seed });
  if (trial.instrumentation !== 'full') engineClaims.add(claimsEngine(outcome.diagnosis), 'all');
  return outcome;
}

function* singleFaults(): Generator<Omit<Trial, 'seed'>> {
  let turn = 0;
  for (const name of FAULT_NAMES) {
    const { reaches, appCause } = TRUTHS[name];
    for (const instrumentation of appCause === null ? (['full'] as const) : INSTRUMENTATIONS) {
      for (const reach of reaches) {
        for (const ms of SIZES_MS) {
          // The set sizes take turns. Four surges need more than a few requests each.
          const sizes = reach === 'recurring' ? SET_SIZES.slice(1) : [SET_SIZES[turn % 3]!];
          for (const requests of sizes) yield { requests, instrumentation, faults: [{ name, ms, reach }] };
          turn++;
        }
        turn++;
      }
    }
  }
}

function single(): void {
  const tally = new Tally();
  for (const trial of singleFaults()) {
    const { name, ms, reach } = trial.faults[0]!;
    const { names, answersFor } = attempt(trial);
    const [first] = answersFor(0);
    const isRight = names(first, 0);
    tally.add(
      isRight,
      'all',
      `fault ${name}`,
      `hits ${reach}`,
      `size ${ms} ms`,
      `requests ${trial.requests}`,
      `spans ${trial.instrumentation}`,
    );
    if (!isRight && options.misses)
      console.log(JSON.stringify({ seed, ...trial }), '→', first?.cause, english(first?.title ?? ''));
  }
  tally.print('One fault: the right cause and cohort come first');
  requireThat(tally.share('all') >= 0.95, 'at least 95%');
}

const HARSH_NOISE = 0.7;

/** The smallest fault of `single`, with far more scatter, with fewer marks, and with both. */
function harsh(): void {
  const tally = new Tally();
  const visible = FAULT_NAMES.filter(
    (name) => TRUTHS[name].appCause !== null && TRUTHS[name].reaches.includes('cohort'),
  );
  const conditions = [
    { title: 'harsh noise', names: visible, instrumentation: 'app', noise: HARSH_NOISE },
    { title: 'stock spans', names: STEP_FAULTS, instrumentation: 'stock' },
    { title: 'harsh noise, stock spans', names: STEP_FAULTS, instrumentation: 'stock', noise: HARSH_NOISE },
    { title: 'stock spans, any fault', names: visible, instrumentation: 'stock' },
  ] as const;
  for (const { title, names, ...condition } of conditions) {
    for (let turn = 0; turn < (settings.runs ?? 100); turn++) {
      const name = names[turn % names.length]!;
      const { reaches } = TRUTHS[name];
      const reach = reaches[Math.floor(turn / names.length + turn) % reaches.length]!;
      const outcome = attempt({ ...condition, requests: SET_SIZES[turn % 3]!, faults: [{ name, ms: 400, reach }] });
      const [first] = outcome.answersFor(0);
      tally.add(outcome.names(first, 0), title);
      if (settings.misses && !outcome.names(first, 0))
        console.log(seed, title, name, reach, '→', english(first?.title ?? ''));
    }
  }
  tally.print(
    `One fault of 400 ms, in hard conditions (harsh is σ = ${HARSH_NOISE}): the right cause and cohort come first`,
  );
}

function healthy(): void {
  const [tally, incidents] = [new Tally(), new Tally()];
  for (let i = 0; i < (settings.runs ?? 400); i++) {
    const requests = i % 100 < 2 ? 2000 : [40, ...SET_SIZES][(i >> 1) % 4]!;
    const { diagnosis } = attempt({ requests, instrumentation: INSTRUMENTATIONS[i % 2]!, faults: [] });
    tally.add(inventsCohort(diagnosis), 'all', `requests ${requests}`);
    incidents.add(diagnosis.incidents!.length > 0, 'all');
    if (inventsCohort(diagnosis) && options.misses)
      console.log(
        seed,
        diagnosis.hypotheses.map(({ title }) => title),
      );
  }
  tally.print('No fault: a cohort is named all the same');
  requireThat(tally.share('all') <= 0.02, 'at most 2%');
  incidents.print('No fault: an incident is named all the same');
  requireThat(incidents.share('all') <= 0.02, 'at most 2%');
}

function double(): void {
  const tally = new Tally();
  const names = FAULT_NAMES.filter((name) => TRUTHS[name].reaches.includes('cohort') && !TRUTHS[name].isStreaming);
  for (const [i, name] of names.entries()) {
    for (const distance of [5, 17]) {
      const faults = [
        { name, ms: 800, reach: 'cohort' } as const,
        { name: names[(i + distance) % names.length]!, ms: 600, reach: 'cohort' } as const,
      ];
      const outcome = attempt({ requests: 300, instrumentation: 'full', faults });
      const topTwo = outcome.answersFor(0).slice(0, 2);
      const found = [0, 1].map((fault) => topTwo.some((hypothesis) => outcome.names(hypothesis, fault)));
      tally.add(found.every(Boolean), 'both are the first two');
      tally.add(outcome.names(topTwo[0], 0) || outcome.names(topTwo[0], 1), 'one of them is first');
    }
  }
  tally.print('Two faults in two cohorts (800 and 600 ms, 300 requests)');
}

function smallest(): void {
  const tally = new Tally();
  const names: FaultName[] = ['slow-retrieval', 'slow-model', 'untraced-work', 'app-buffering'];
  for (const ms of [25, 50, 75, 100, 150, 200, 300]) {
    for (let i = 0; i < 16; i++) {
      const faults = [{ name: names[i % names.length]!, ms, reach: 'cohort' } as const];
      const outcome = attempt({ requests: 300, instrumentation: 'app', faults });
      const answers = outcome.answersFor(0);
      tally.add(outcome.names(answers[0], 0), `first, ${ms} ms`);
      tally.add(
        answers.some((hypothesis) => outcome.names(hypothesis, 0)),
        `listed, ${ms} ms`,
      );
    }
  }
  tally.print('Small faults in one cohort (300 requests, a healthy wait of about 540 ms)');
}

function speed(): void {
  console.log('\nTime to diagnose, best of three');
  for (const requests of [3000, 30_000]) {
    const faults = [{ name: 'slow-retrieval', ms: 800, reach: 'cohort' } as const];
    const text = simulateText(scenarioOf({ seed: ++seed, requests, instrumentation: 'app', faults }));
    const readFrom = performance.now();
    const set = setFromText(text);
    const readMs = performance.now() - readFrom;
    const timesMs = [0, 1, 2].map(() => {
      const from = performance.now();
      diagnose(set);
      return performance.now() - from;
    });
    const ms = Math.min(...timesMs);
    console.log(`  ${requests} requests: ${ms.toFixed(0)} ms, ${(ms / readMs).toFixed(2)} of the time to read them`);
  }
}

const PARTS: Record<string, (settings: Settings) => void> = {
  single,
  harsh,
  healthy,
  conversations,
  double,
  smallest,
  speed,
  pairs,
  verdicts,
  services,
};

const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`No part is called ${unknown}. The parts are: ${Object.keys(PARTS).join(', ')}.`);
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  // So that a part gives the same figures alone as among the others.
  seed = settings.seed + 10_000 * Object.keys(PARTS).indexOf(name);
  PARTS[name]!({ ...settings, seed });
}
if (engineClaims.has('all')) {
  engineClaims.print("No engine data: a claim about prefill or an engine's queue");
  requireThat(engineClaims.share('all') === 0, 'none');
}
