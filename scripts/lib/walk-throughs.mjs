/** Runs the commands that docs/walk-throughs.md shows, so that the output under each is what it really prints. */
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from './run.mjs';

export const PAGE = join(ROOT, 'docs', 'walk-throughs.md');

const SESSION = /(?<=^```console\n)[^]*?(?=^```$)/gm;
const COMMAND = /^\$ ttft-lens (.*?)(?: \| head -(\d+))?$/gm;

/** The page, with the output that the built command line gives now. */
export function withOutput(page) {
  const folder = mkdtempSync(join(tmpdir(), 'ttft-walk-'));
  cpSync(join(ROOT, 'examples', 'recordings'), join(folder, 'examples', 'recordings'), { recursive: true });
  const run = ([line, args, mostLines = Infinity]) => {
    const command = [join(ROOT, 'dist', 'cli.cjs'), ...args.split(' ')];
    const { stdout, stderr, status } = spawnSync(process.execPath, command, { cwd: folder, encoding: 'utf8' });
    // 1 and 3 are verdicts.
    if (status === 2) throw new Error(`${line}\n${stderr}`);
    return `${[line, ...stdout.split('\n').slice(0, mostLines)].join('\n').trimEnd()}\n`;
  };
  try {
    return page.replace(SESSION, (session) => [...session.matchAll(COMMAND)].map(run).join(''));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
