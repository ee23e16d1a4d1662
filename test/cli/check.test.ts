import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { chat, otlp, server } from '../core/traces';
import { commandLine } from './run';

const { folder, run } = commandLine();

/** The application forwards its first content after 400 ms. Nothing is known of the client. */
const trace = server('POST /answer', 0, 900, { events: [['ttft.first_content.forwarded', 400]] }, [
  chat(100, 900, { firstContentMs: 400 }),
]);
writeFileSync(join(folder, 'one.json'), otlp(trace));

describe('check', () => {
  it('is undecided where a file could not be read, unless the rest already break a budget', () => {
    writeFileSync(join(folder, 'cut.json'), otlp(trace).slice(0, 200));
    const check = (limit) => run('check', 'one.json', 'cut.json', '--metric', 'application', '--limit', limit);
    expect(check('1s')).toMatchObject({ status: 3, stdout: expect.stringMatching(/^Undecided.*cut\.json/) });
    expect(check('100ms').status).toBe(1);
  });

  it.each([
    [['--limit', '1s', '--percentile', '0.95'], 'such as 95'],
    [['--metric', 'timePerOutputToken'], 'Give --limit'],
  ])('refuses %j, which would pass by mistake', (args, advice) => {
    expect(run('check', 'one.json', ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) });
  });

  it.each([
    [['--limit', '0.4s', '--metric', 'application'], 0, 'met'],
    [['--limit', '399', '--metric', 'application'], 1, 'broken'],
    [['--preset', 'voice'], 1, 'broken'],
    [[], 3, 'undecided'],
  ])('with %j exits %i', (args, status, result) => {
    const ran = run('check', 'one.json', '--json', ...args);
    expect([ran.status, JSON.parse(ran.stdout).result]).toEqual([status, result]);
  });

  it('reads budgets from the settings, and keeps to the contract', () => {
    const budgets = [{ route: '/answer', metric: 'application', percentile: 50, limitMs: 450 }];
    writeFileSync(join(folder, 'limits.cfg'), JSON.stringify({ budgets }));
    expect(JSON.parse(run('check', 'one.json', '--json', '--config', 'limits.cfg').stdout)).toMatchObject({
      schemaVersion: 1,
      result: 'met',
      budgets: [
        {
          metric: 'application',
          percentile: 50,
          limitMs: 450,
          where: [{ key: 'route', op: '=', value: '/answer' }],
          actual: { ms: 400 },
        },
      ],
    });
  });

  it('says in Markdown what would decide it', () => {
    const { stdout } = run('check', 'one.json', '--format', 'markdown');
    expect(stdout).toContain('| Client P95 | 500 ms | ≥ 400 ms | 1 | ? undecided |');
    expect(stdout).toContain('ttft.first_content.received');
  });

  it('refuses a limit that is no duration', () => {
    expect(run('check', 'one.json', '--limit', 'fast')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('such as 800ms'),
    });
  });
});
