/** Installs the package outside the checkout, from a tarball and from git, and uses it as an application would. */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ensureDependencies, fail, ROOT, run, runNode, which } from './lib/run.mjs';

const APPLICATION = `
import { createTtftFetch, FullChainTTFTTracker } from 'ttft-lens/browser';
import { startTurn } from 'ttft-lens/server';

if ([createTtftFetch, FullChainTTFTTracker, startTurn].some((probe) => typeof probe !== 'function')) throw new Error();
// @ts-expect-error The types are real ones, and not "any".
export const misuse = () => createTtftFetch({ endpoint: 4318 });
`;
const TYPE_CHECK = ['--noEmit', '--strict', '--allowJs', '--checkJs', '--module', 'nodenext', '--lib', 'es2022,dom'];

const scratch = mkdtempSync(join(tmpdir(), 'ttft install é-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

const quietlyIn = (cwd) => ({ cwd, stdio: ['ignore', 'ignore', 'inherit'] });
const npm = (cwd, ...args) => run(which('npm') ?? 'npm', ['--loglevel=error', ...args], quietlyIn(cwd));

function check(name, source) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true }');
  writeFileSync(join(folder, 'application.mjs'), APPLICATION);
  const sample = join('node_modules', 'ttft-lens', 'samples', 'full-chain.otlp.jsonl');
  const steps = {
    'npm install': () => npm(folder, 'install', '--no-audit', '--no-fund', source, '@opentelemetry/api@1'),
    'the command line': () => npm(folder, 'exec', '--offline', '--no', '--', 'ttft-lens', 'analyze', sample),
    'the MCP server': () => npm(folder, 'exec', '--offline', '--no', '--', 'ttft-lens', 'mcp'),
    'writing a probe': () => npm(folder, 'exec', '--offline', '--no', '--', 'ttft-lens', 'probe', 'python'),
    'importing the probes': () => run(process.execPath, ['application.mjs'], quietlyIn(folder)),
    "the probes' types": () =>
      runNode('node_modules/typescript/bin/tsc', [...TYPE_CHECK, 'application.mjs'], { cwd: folder }),
  };
  for (const [step, succeeds] of Object.entries(steps)) if (!succeeds()) fail(`From ${name}, ${step} failed.`);
  console.log(`From ${name}: the command line runs, and the probes import with their types.`);
}

ensureDependencies();
if (!npm(ROOT, 'pack', '--pack-destination', scratch)) fail('npm pack failed.');
check('a tarball', join(scratch, readdirSync(scratch)[0]));
if (existsSync(join(ROOT, '.git'))) check('git', `git+${pathToFileURL(ROOT).href.replace(/\/$/, '')}`);
else console.log('NOT CHECKED: installing from git, since this is not a clone.');
