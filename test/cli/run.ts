import { execFile, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll } from 'vitest';

/** Builds the command line into a scratch folder, which is also where it runs. */
export function commandLine() {
  const folder = mkdtempSync(join(tmpdir(), 'ttft cli é-'));
  const outfile = join(folder, '.bin', 'cli.cjs');
  buildSync({
    entryPoints: [join(import.meta.dirname, '../../src/cli/main.ts')],
    bundle: true,
    platform: 'node',
    outfile,
  });
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const run = (...args) =>
    spawnSync(process.execPath, [outfile, ...args], { cwd: folder, encoding: 'utf8', maxBuffer: 1 << 28 });
  const pipe = (input, ...args) =>
    spawnSync(process.execPath, [outfile, ...args], { cwd: folder, encoding: 'utf8', input });
  /** For a command that talks to a server in this process, which `run` would block. */
  function start(args, env = {}) {
    let child;
    const ended = new Promise((resolve) => {
      const options = { cwd: folder, env: { ...process.env, ...env } };
      child = execFile(process.execPath, [outfile, ...args], options, (_, stdout, stderr) =>
        resolve({ status: child.exitCode, stdout, stderr }),
      );
    });
    return { child, ended };
  }
  return { folder, run, start, pipe };
}
