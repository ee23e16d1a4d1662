/** How far the estimates of what-if are from the changes really made. Usage: npm run bench:what-if -- [graphs] [example] */
import { median } from '../../src/core/stats/percentile';
import { requireThat } from '../diagnosis/tally';
import { errorsOnExample } from './example.mjs';
import { errorsOnGraph } from './graphs';

const GRAPHS = { firstSeed: 1000, count: 200 };
const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
const isWanted = (part: string) => process.argv.length === 2 || process.argv.includes(part);

function judge(errors: readonly { mean: number; p95: number }[]): void {
  for (const [key, limit] of [
    ['mean', 0.05],
    ['p95', 0.1],
  ] as const) {
    const shares = errors.map((error) => error[key]);
    const within = `${shares.filter((share) => share <= limit).length} of ${shares.length} within ${percent(limit)}`;
    console.log(
      `  ${key}: median error ${percent(median(shares))}, largest ${percent(Math.max(...shares))}, ${within}`,
    );
    requireThat(Math.max(...shares) <= limit, `within ${percent(limit)}`);
  }
}

if (isWanted('graphs')) {
  console.log(`\n${GRAPHS.count} random call graphs`);
  judge(Array.from({ length: GRAPHS.count }, (_, at) => errorsOnGraph(GRAPHS.firstSeed + at)));
}
if (isWanted('example')) {
  console.log('\nThree changes made in examples/rag-chat');
  judge(await errorsOnExample());
}
