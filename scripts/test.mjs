/** `npm test [core] [python] [host] [e2e]`: the layers of tests, with all the set-up that they need. */
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build, fail, packageExtension, ROOT, runNode } from './lib/run.mjs';
import { getChromium, getCodeServer, getDesktopCode, getPython } from './lib/test-tools.mjs';

const LAYERS = ['core', 'python', 'host', 'e2e'];
const layers = process.argv.length > 2 ? process.argv.slice(2) : LAYERS;
if (!layers.every((layer) => LAYERS.includes(layer))) fail(`Usage: npm test [${LAYERS.join('] [')}]`);

const totals = { passed: 0, failed: 0 };
const notRun = [];

function runLayer(layer, tools) {
  console.log(`\nRunning the ${layer} tests…`);
  const report = join(ROOT, 'test-results', `${layer}.json`);
  rmSync(report, { force: true });
  const args = ['run', '--project', layer, '--reporter=default', '--reporter=json', `--outputFile.json=${report}`];
  const succeeded = runNode('node_modules/vitest/vitest.mjs', args, { env: { ...process.env, ...tools } });
  const counts = existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')) : {};
  totals.passed += counts.numPassedTests ?? 0;
  // A suite can fail with no failed test, as when its set-up throws.
  totals.failed += succeeded ? 0 : Math.max(1, counts.numFailedTests ?? 0);
}

/** The environment that tells the tests which VS Code to drive, or undefined if there is none. */
async function getEditor() {
  const codeServer = process.env.TTFT_VSCODE || process.env.TTFT_DESKTOP ? undefined : getCodeServer();
  const chromium = await getChromium();
  if (!chromium) return undefined;
  const desktop = codeServer ? undefined : await getDesktopCode();
  if (!codeServer && !desktop) return undefined;
  console.log(`Testing in ${codeServer ?? desktop}, with ${chromium}.`);
  return { TTFT_CHROMIUM: chromium, ...(codeServer ? { TTFT_CODE_SERVER: codeServer } : { TTFT_VSCODE: desktop }) };
}

if (layers.includes('e2e')) packageExtension();
else build();
if (layers.includes('core')) runLayer('core', {});

if (layers.includes('python')) {
  const python = getPython();
  if (python) runLayer('python', { TTFT_PYTHON: python });
  else notRun.push('the python tests, which need conda, mamba or micromamba, or a Python named in TTFT_PYTHON.');
}

const editorLayers = layers.filter((layer) => layer === 'host' || layer === 'e2e');
const editor = editorLayers.length > 0 ? await getEditor() : undefined;
for (const layer of editorLayers) {
  if (editor) runLayer(layer, editor);
  else notRun.push(`the ${layer} tests, which need TTFT_CHROMIUM, and TTFT_CODE_SERVER or TTFT_VSCODE.`);
}

for (const tests of notRun) console.log(`\nNOT RUN: ${tests}`);
if (process.env.CI) totals.failed += notRun.length;
console.log(`\n${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed > 0 ? 1 : 0;
