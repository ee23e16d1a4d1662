/** The backend as the editor runs it, in a process of its own, with a million spans open. Drawing is not included. */
import { fork } from 'node:child_process';
import { appendFileSync, statSync, truncateSync } from 'node:fs';
import { median } from '../../src/core/stats/percentile';
import { Channel } from '../../src/protocol/channel';
import { SLOWEST_FIRST } from '../../src/protocol/view-state';
import { lines } from './files';
import { traffic } from './traffic';

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

async function medianMs<Case>(cases: Case[], work: (one: Case) => Promise<unknown>): Promise<number> {
  const timesMs = [];
  for (const one of cases) timesMs.push(await timed(() => work(one)));
  return median(timesMs);
}

export async function editorTimesMs(backendPath: string, path: string): Promise<Record<string, number>> {
  const child = fork(backendPath, { execArgv: ['--max-old-space-size=4096'] });
  const channel = new Channel((message) => child.send(message), {});
  child.on('message', (message) => channel.receive(message));
  const open = () => channel.call('open', { set: 'main', paths: [path], aliases: [] });
  const ask = (name: string, params: object) =>
    channel.call('query', { name, params: { set: 'main', filter: '', selection: null, ...params } });
  const overview = (subset: object) =>
    Promise.all([
      ask('counts', { ...subset, requestId: null }),
      ask('overview', { ...subset, selection: null }),
      ask('plot', { ...subset, plot: 'time' }),
    ]);
  const rows = (from: number) => ask('requests', { sort: SLOWEST_FIRST, columns: null, from, count: 100 });
  const filters = (texts: string[]) => medianMs(texts, (filter) => overview({ filter }));
  const estimate = (share: number) =>
    ask('whatIf', {
      trials: [{ change: { type: 'scale', step: 'retrieve_documents', share }, isOn: true }],
      target: null,
      isSeeking: false,
    });
  const [{ size }, [batch]] = [statSync(path), lines(traffic(0.01, 100))];
  try {
    return {
      Open: await timed(open),
      'First overview': await timed(() => overview({})),
      'A filter that keeps nearly all': await filters([101, 102, 103, 104, 105].map((ms) => `ttft > ${ms}`)),
      'A filter that keeps one tenant': await filters([1, 2, 3, 4, 5].map((ms) => `tenant.id = globex ttft > ${ms}`)),
      'A selection': await medianMs([600, 700, 800, 900, 1000], (ms) =>
        overview({ selection: { kind: 'region', plot: 'distribution', x: [ms, 1e6], y: null } }),
      ),
      'The diagnosis, which follows': await timed(() => ask('diagnosis', { kind: 'subset' })),
      'Opening What if': await timed(() => estimate(0.9)),
      'Changing a setting there': await medianMs([0.1, 0.2, 0.3, 0.4, 0.5], estimate),
      'Scrolling the table': await medianMs([0, 1000, 2000, 50_000, 100_000], rows),
      'Reading again after one new line': await timed(async () => {
        appendFileSync(path, batch);
        await open();
      }),
    };
  } finally {
    child.kill();
    truncateSync(path, size);
  }
}
