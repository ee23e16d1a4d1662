/** Measures how often a verdict is a false alarm, and how often a real change is found, on each kind of traffic. */
import { compare } from '../../src/core/compare';
import { diagnose } from '../../src/core/diagnosis';
import { seededRandom } from '../../src/core/stats/random';
import { english } from '../../src/core/text/message';
import { requireThat, Tally, type Settings } from './tally';
import { ADDED_MS, CONVERSATIONS, PLACES, setFrom, sidesOf, TRAFFICS, type Place } from './traffic';
import { inventsCohort } from './trial';

const MOST_FALSE_ALARMS = 0.02;
const FEWEST_FOUND = 0.9;
const [NAME_WIDTH, CELL_WIDTH] = [38, 18];

export function verdicts({ seed: firstSeed, runs = 300, misses }: Settings): void {
  let seed = firstSeed;
  // A rate of 2% takes more runs to see than one of 90%.
  const countFor = (place?: Place) => (place ? Math.ceil(runs / 3) : runs);
  const countOf = (kind: string, place?: Place) =>
    Array.from({ length: countFor(place) }, () => {
      const { verdict, headline } = compare(sidesOf(kind, ++seed, place));
      const isCalled = verdict === 'regressed' || (!place && verdict === 'improved');
      if (misses && isCalled !== Boolean(place)) console.log(seed, place ?? '', english(headline.answer));
      return isCalled;
    }).filter(Boolean).length;
  const line = (name: string, cells: readonly string[]) =>
    console.log(`  ${name.padEnd(NAME_WIDTH)}${cells.map((cell) => cell.padStart(CELL_WIDTH)).join('')}`);

  console.log(`\nVerdicts: false alarms where nothing changed, and ${ADDED_MS} ms found, by where it was added`);
  line('', ['false alarms', ...PLACES]);
  const columns = [undefined, ...PLACES];
  const rows = Object.keys(TRAFFICS).map((kind) => {
    const counts = columns.map((place) => ({ yes: countOf(kind, place), all: countFor(place) }));
    line(
      kind,
      counts.map(({ yes, all }) => `${((100 * yes) / all).toFixed(1)}% ${yes}/${all}`),
    );
    return counts.map(({ yes, all }) => yes / all);
  });
  requireThat(
    rows.every(([alarms]) => alarms! <= MOST_FALSE_ALARMS),
    'at most 2% false alarms',
  );
  requireThat(
    rows.every(([, added, slower]) => Math.min(added!, slower!) >= FEWEST_FOUND),
    'a new or slower step found at least 90% of the time',
  );
}

export function conversations({ seed: firstSeed, runs = 300, misses }: Settings): void {
  let seed = firstSeed;
  const tally = new Tally();
  for (const [name, traffic] of Object.entries(CONVERSATIONS)) {
    for (let run = 0; run < runs; run++) {
      const diagnosis = diagnose(setFrom(traffic(seededRandom(++seed))));
      tally.add(inventsCohort(diagnosis), name);
      if (misses && inventsCohort(diagnosis))
        console.log(seed, JSON.stringify(diagnosis.hypotheses.flatMap(({ where }) => where)));
    }
  }
  tally.print('Healthy conversations: a cohort is named all the same');
  requireThat(
    Object.keys(CONVERSATIONS).every((name) => tally.share(name) <= MOST_FALSE_ALARMS),
    'at most 2%',
  );
}
