import { expect, it, onTestFinished } from 'vitest';
import { JAEGER, startJaeger } from '../support/jaeger';
import { commandLine } from './run';

const { run } = commandLine();

it.skipIf(!JAEGER)('pulls every matching trace from a real Jaeger', { timeout: 90_000 }, async () => {
  const { url, sendZipkin, stop } = await startJaeger();
  onTestFinished(stop);
  const startMs = Date.now() - 1_800_000;
  const spansOf = (number) => {
    const shared = {
      traceId: String(number).padStart(32, 'a'),
      timestamp: (startMs + number * 1000) * 1000,
      localEndpoint: { serviceName: 'api' },
    };
    const tags = { 'gen_ai.operation.name': 'chat', 'gen_ai.response.time_to_first_chunk': '0.3' };
    return [
      {
        ...shared,
        id: 'b'.repeat(16),
        name: number % 2 ? 'ask' : 'other',
        kind: 'SERVER',
        duration: 900_000,
        tags: { lane: `${number % 3}` },
      },
      {
        ...shared,
        id: 'c'.repeat(16),
        parentId: 'b'.repeat(16),
        name: 'chat',
        kind: 'CLIENT',
        duration: 800_000,
        tags,
      },
    ];
  };
  await sendZipkin(Array.from({ length: 600 }, (_, number) => spansOf(number)).flat());
  const stored = async () =>
    (await (await fetch(`${url}/api/traces?service=api&limit=999`)).json()).data.flatMap(({ spans }) => spans).length;
  await expect.poll(stored, { timeout: 30_000 }).toBe(1200);

  const pull = (out, ...args) => run('pull', url, '--service', 'api', '-o', out, ...args);
  expect(pull('all.jsonl', '--page-size', '40')).toMatchObject({
    status: 0,
    stdout: 'Traces saved in all.jsonl: 600\n',
    stderr: '',
  });
  expect(JSON.parse(run('analyze', 'all.jsonl', '--json').stdout).input).toMatchObject({
    spans: 1200,
    llmRequests: 600,
    problems: [],
  });
  expect(pull('some.jsonl', '--operation', 'ask', '--tag', 'lane=0').stdout).toContain(': 100\n');
  expect(pull('none.jsonl', '--since', '5m')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no matching trace'),
  });
  expect(pull('none.jsonl', '--service', 'apo').stderr).toContain('It has: api');
});

it.each([
  [['localhost:16686'], "Give the address of Jaeger's UI"],
  [['http://localhost:16686', '--tag', 'lane'], 'key=value'],
  [['http://localhost:16686', '--since', '1h', '--until', '2h'], 'must come before'],
  [['http://localhost:16686', '--token-env', 'TTFT_NOT_SET'], 'is not set'],
])('refuses %j before it sends anything', (args, message) => {
  expect(run('pull', ...args, '--service', 'api', '-o', 'x.jsonl')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
