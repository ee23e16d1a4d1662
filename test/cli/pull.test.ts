import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { jaegerStandIn } from '../support/stores/jaeger';
import { langfuseStandIn } from '../support/stores/langfuse';
import { prometheusStandIn } from '../support/stores/prometheus';
import { START_MS, traffic } from '../support/stores/traffic';
import { commandLine } from './run';

const { run, start, folder } = commandLine();
const RANGE = ['--since', '2026-09-21T14:13', '--until', '2026-09-21T14:15'];

it('pulls from Jaeger by default, and then the metrics for the time of that file', async () => {
  const jaeger = await jaegerStandIn(traffic(10, 1000));
  expect(
    await start(['pull', jaeger.url, '--service', 'api', '-o', 'a.jsonl', ...RANGE], { JAEGER_TOKEN: 'key' }).ended,
  ).toEqual({
    status: 0,
    stdout: 'Traces saved in a.jsonl: 10\n',
    stderr: '',
  });
  expect(jaeger.seen[0].headers.authorization).toBe('Bearer key');
  expect(JSON.parse(run('analyze', 'a.jsonl', '--json').stdout).input).toMatchObject({ llmRequests: 10, problems: [] });

  const prometheus = await prometheusStandIn([[START_MS, 1]]);
  const { stdout } = await start(
    ['pull', prometheus.url, '--from', 'prometheus', '--during', 'a.jsonl', '-o', 'm.jsonl'],
    { JAEGER_TOKEN: 'key' },
  ).ended;
  expect(stdout).toBe('Series saved in m.jsonl: 1\n');
  // The last request ends after 9.9 s, and a minute is added on each side.
  expect(prometheus.seen).toMatchObject([
    { query: { time: `${START_MS / 1000 + 70}`, query: expect.stringMatching(/\[131s\]$/) } },
  ]);
  expect(prometheus.seen[0].headers.authorization).toBeUndefined();
});

it("takes Langfuse's keys from its own variables", async () => {
  const { url, seen } = await langfuseStandIn(traffic(2));
  const args = ['pull', url, '--from', 'langfuse', '-o', '-', ...RANGE];
  const { stdout } = await start(args, { LANGFUSE_PUBLIC_KEY: 'public', LANGFUSE_SECRET_KEY: 'secret' }).ended;
  expect([stdout.trim().split('\n').length, seen[0].headers.authorization]).toEqual([
    2,
    `Basic ${btoa('public:secret')}`,
  ]);
  expect((await start(args, { LANGFUSE_PUBLIC_KEY: '', LANGFUSE_SECRET_KEY: 'secret' }).ended).stderr).toContain(
    'public key',
  );
});

it.skipIf(process.platform === 'win32')('keeps what it has at Ctrl-C, which no budget then passes on', async () => {
  const store = await jaegerStandIn(traffic(200));
  const { child, ended } = start([
    'pull',
    store.url,
    '--service',
    'api',
    '-o',
    'b.jsonl',
    '--page-size',
    '150',
    ...RANGE,
  ]);
  store.before = (_, number) => number > 1 && child.kill('SIGINT');
  expect(await ended).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/interrupted[^]*b\.incomplete\.jsonl: 150/),
  });
  expect(existsSync(join(folder, 'b.jsonl'))).toBe(false);
  expect(run('analyze', 'b.incomplete.jsonl').stderr).toContain('did not get all');
});

it.each([
  [[], 'Name it with --service'],
  [['--service', 'api', '--tag', 'lane'], 'key=value'],
  [['--service', 'api', '--since', '1h', '--until', '2h'], 'must come before'],
  [['--service', 'api', '--token-env', 'TTFT_NOT_SET'], 'is not set'],
  [['--service', 'api', '--table', 't'], '--table is not for jaeger. It goes with --from clickhouse.'],
  [['--from', 'zipkin'], 'Allowed choices'],
  [['--from', 'tempo', '--query', '{}', '--service', 'api'], 'takes the place'],
  [['--from', 'prometheus', '--sample', '1%'], '--sample is not for prometheus'],
  [['--from', 'prometheus', '--during', 'a.jsonl', '--since', '1h'], 'cannot be used with'],
  [['--from', 'prometheus', '--during', 'missing.jsonl'], 'missing.jsonl'],
])('refuses %j before it sends anything', async (args, message) => {
  const { url, seen } = await jaegerStandIn([]);
  expect(await start(['pull', url, ...args, '-o', 'x.jsonl']).ended).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
  expect(seen).toEqual([]);
});
