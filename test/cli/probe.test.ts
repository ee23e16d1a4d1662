import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchPath } from '../support/loopback';

const ROOT = join(import.meta.dirname, '../..');

/** The built command line, since the probes' files lie beside it. */
function project(files = {}) {
  const folder = dirname(scratchPath('any'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const node = (...args) => spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' });
  return {
    folder,
    node,
    probe: (...args) => node(join(ROOT, 'dist/cli.cjs'), 'probe', ...args),
    read: (name) => readFileSync(join(folder, name), 'utf8'),
    installApi() {
      mkdirSync(join(folder, 'node_modules/@opentelemetry'), { recursive: true });
      const api = 'node_modules/@opentelemetry/api';
      symlinkSync(join(ROOT, api), join(folder, api), 'junction');
    },
  };
}

const USE_SERVER = `startTurn().callModel(async function* () { yield 'a'; }).then(async (stream) => {
  for await (const chunk of stream) console.log(chunk);
});`;

it('writes the Python probe as it is tested', () => {
  const { probe, read, folder } = project();
  expect(probe('python')).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/ttft_lens\.py.*opentelemetry-api/),
  });
  expect(readdirSync(folder)).toEqual(['ttft_lens.py']);
  expect(read('ttft_lens.py')).toBe(readFileSync(join(ROOT, 'src/probes/python/ttft_lens.py'), 'utf8'));
  expect(probe('python', '-o', '-').stdout).toBe(read('ttft_lens.py'));
});

it('writes JavaScript that runs with nothing of ours beside it', () => {
  const { probe, node, installApi } = project({
    'package.json': '{ "type": "module" }',
    'esm.js': `import { startTurn } from './ttft-lens-server.mjs'; ${USE_SERVER}`,
    'common.cjs': `const { startTurn } = require('./lib/probe.cjs'); ${USE_SERVER}`,
    'page.js': `import * as probe from './ttft-lens-browser.js'; console.log(Object.keys(probe).join());`,
  });
  installApi();
  for (const args of [['node'], ['node', '-o', 'lib/probe.cjs'], ['browser']]) expect(probe(...args).status).toBe(0);
  expect(['esm.js', 'common.cjs', 'page.js'].map((name) => node(name).stdout)).toEqual([
    'a\n',
    'a\n',
    'FullChainTTFTTracker,createTtftFetch\n',
  ]);
});

it('gives a TypeScript project files that compile, have types and run', () => {
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2023', outDir: 'out', types: [] };
  const { probe, node, read, folder, installApi } = project({
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'main.ts': `import { startTurn } from './ttft-lens-server.js';
      import { createTtftFetch } from './ttft-lens-browser.js';
      ${USE_SERVER}
      // @ts-expect-error The types are real ones.
      export const misuse = () => createTtftFetch({ endpoint: 4318 });`,
  });
  installApi();
  for (const [kind, name] of Object.entries({ node: 'ttft-lens-server.ts', browser: 'ttft-lens-browser.ts' })) {
    probe(kind);
    // With checking on, two of its parts that use one name would show.
    writeFileSync(join(folder, name), read(name).replace('// @ts-nocheck', ''));
  }
  expect(node(join(ROOT, 'node_modules/typescript/bin/tsc'))).toMatchObject({ stdout: '', status: 0 });
  expect(node('out/main.js').stdout).toBe('a\n');
});

it('replaces other text only when forced, and refuses an ending of another language', () => {
  const { probe, read } = project({ 'ttft_lens.py': 'mine' });
  expect(probe('python')).toMatchObject({ status: 2, stderr: expect.stringContaining('--force') });
  expect(read('ttft_lens.py')).toBe('mine');
  expect([probe('python', '--force').status, probe('python').status]).toEqual([0, 0]);
  expect(probe('python', '-o', 'probe.js')).toMatchObject({ status: 2, stderr: expect.stringContaining('.py') });
  expect(probe('ruby')).toMatchObject({ status: 2, stderr: expect.stringContaining('python, node, browser') });
});
