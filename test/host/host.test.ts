/** Runs suite.ts in a real extension host, and reports each of its tests as one here. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { buildSync } from 'esbuild';
import { expect, it } from 'vitest';
import { ROOT } from '../../scripts/lib/run.mjs';
import { launchBrowser } from '../support/browser';
import { startCodeServer } from '../support/code-server';
import { createProfile, type Profile } from '../support/profile';
import { answerLine, dayWithSpike, fixture, wideTrace } from '../support/traces';

const SUITE = join(ROOT, 'test-results', 'host-suite.cjs');
const TIMEOUT_MS = 420_000;

/** code-server takes the same two paths in its address, and reports through two functions of the page. */
async function runInCodeServer(profile: Profile) {
  const server = await startCodeServer(profile);
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'] });
    const remote = (path: string) => `vscode-remote://${server.host}${path}`;
    const payload = [
      ['extensionDevelopmentPath', remote(ROOT)],
      ['extensionTestsPath', remote(SUITE)],
    ];
    await page.exposeFunction('codeAutomationLog', () => {});
    await page.addInitScript('window.codeAutomationExit = () => { window.suiteEnded = true; }');
    await page.goto(`${server.url}&payload=${encodeURIComponent(JSON.stringify(payload))}`, { timeout: TIMEOUT_MS });
    await page.waitForFunction(() => 'suiteEnded' in window, null, { timeout: TIMEOUT_MS, polling: 250 });
  } finally {
    await browser.close().finally(server.stop);
  }
}

const runOnDesktop = (profile: Profile, vscodeExecutablePath: string) =>
  runTests({
    vscodeExecutablePath,
    extensionDevelopmentPath: ROOT,
    extensionTestsPath: SUITE,
    launchArgs: [profile.workspace, '--disable-extensions', `--user-data-dir=${profile.args[1]}`],
  });

async function runSuite(): Promise<Record<string, string | null>> {
  buildSync({
    entryPoints: [join(ROOT, 'test/host/suite.ts')],
    outfile: SUITE,
    bundle: true,
    platform: 'node',
    external: ['vscode'],
  });
  const profile = createProfile({
    'day.otlp.jsonl': dayWithSpike(),
    'one.otlp.json': answerLine(0, 100),
    'chat.har': fixture('awkward/role-then-reasoning.har'),
    // A span's node and facts take hundreds of bytes, so this one tree cannot fit into 32 MB.
    'wide.json': wideTrace(200_000),
    'plain.json': answerLine(500, 700),
    'folder/a.json': answerLine(0, 100),
    'folder/deeper/b.json': answerLine(1, 100),
  });
  const desktop = process.env.TTFT_VSCODE;
  const failure = await (desktop ? runOnDesktop(profile, desktop) : runInCodeServer(profile)).catch((error) => error);
  const path = join(profile.workspace, 'results.json');
  const results = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : { 'runs to its end': String(failure) };
  profile.remove();
  return results;
}

for (const [name, failure] of Object.entries(await runSuite())) {
  it(`the extension ${name}`, () => expect(failure).toBeNull());
}
