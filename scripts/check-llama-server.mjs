/** `npm run check:llama`: `measure --vary` against a real llama-server with one slot must name the right causes. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build, fail, ROOT, runNode, which } from './lib/run.mjs';

const CHECKS = [
  { flags: ['--vary', 'input-length=20,200'], causes: ['input-size'] },
  { flags: ['--vary', 'concurrency=1,4', '--input-length', '50'], causes: ['load', 'engine-queue'] },
];

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return String(port);
}

async function untilHealthy(url) {
  for (let attempt = 0; attempt < 120; attempt++, await sleep(500)) {
    if ((await fetch(`${url}/health`).catch(() => undefined))?.ok) return;
  }
  throw new Error('llama-server did not start.');
}

function check(url, { flags, causes }, out) {
  const args = [
    'measure',
    '--url',
    url,
    '--model',
    'tiny',
    '--no-key',
    '--max-tokens',
    '8',
    '--json',
    '--out',
    out,
    ...flags,
  ];
  const json = execFileSync(process.execPath, [join(ROOT, 'dist', 'cli.cjs'), ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const { verdict, change, diagnosis } = JSON.parse(json);
  const [first] = diagnosis.hypotheses;
  console.log(
    `${flags.join(' ')}: ${verdict} by ${Math.round(change?.likeForLikeMs)} ms; ${first?.cause} (${first?.strength}).`,
  );
  console.log(`  ${first?.text}`);
  if (!causes.includes(first?.cause)) process.exitCode = 1;
}

const program = process.env.TTFT_LLAMA_SERVER ?? which('llama-server');
if (!program) fail('Put llama-server on the PATH, or name it in TTFT_LLAMA_SERVER. conda-forge has it as llama.cpp.');
build();
const [folder, port] = [mkdtempSync(join(tmpdir(), 'ttft-llama-')), await freePort()];
const model = join(folder, 'tiny.gguf');
runNode('scripts/tiny-model.mjs', [model]);
const options = '--host 127.0.0.1 -t 1 -np 1 -c 8192 --chat-template chatml --offline'.split(' ');
const server = spawn(program, ['-m', model, '--port', port, ...options], { stdio: 'ignore' });
try {
  const url = `http://127.0.0.1:${port}`;
  await untilHealthy(url);
  CHECKS.forEach((one, at) => check(url, one, join(folder, `${at}.otlp.jsonl`)));
} finally {
  server.kill();
  rmSync(folder, { recursive: true, force: true });
}
