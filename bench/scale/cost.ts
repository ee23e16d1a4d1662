/** What a whole process costs, from its start to its exit. */
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

export interface Cost {
  readonly wallMs: number;
  /** Of all its threads. Other work on the machine disturbs it less than it does the wall time. */
  readonly cpuMs?: number;
  readonly peakMB?: number;
}

export function costOf(program: string, args: readonly string[]): Cost {
  const startMs = performance.now();
  const { status, stderr } = spawnSync(program, args, { stdio: ['ignore', 'ignore', 'pipe'], encoding: 'utf8' });
  const wallMs = performance.now() - startMs;
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed:\n${stderr}`);
  return { wallMs, ...JSON.parse(/^usage (.*)$/m.exec(stderr)?.[1] ?? '{}') };
}

export const costOfNode = (...args: string[]): Cost =>
  costOf(process.execPath, ['--require', join(import.meta.dirname, 'report-usage.cjs'), ...args]);

export function medianCost(costs: readonly Cost[]): Cost {
  const middle = (key: keyof Cost) => costs.map((cost) => cost[key]).sort((a, b) => a - b)[costs.length >> 1];
  return { wallMs: middle('wallMs'), cpuMs: middle('cpuMs'), peakMB: middle('peakMB') };
}
