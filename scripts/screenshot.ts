/** `npm run screenshot`: retakes media/screenshot.png from a simulated incident, in a real VS Code. */
import { join } from 'node:path';
import { simulateText } from '../src/core/simulate';
import { Workbench } from '../test/support/workbench';
import { packageExtension, ROOT } from './lib/run.mjs';

const FILE = 'morning.otlp.jsonl';
const traces = simulateText({
  seed: 1,
  requests: 600,
  instrumentation: 'full',
  meanGapMs: 15_000,
  faults: [{ name: 'slow-retrieval', ms: 900, target: { kind: 'episodes', count: 1, share: 0.25 } }],
});

packageExtension();
const vscode = await Workbench.start({ [FILE]: traces });
try {
  const { page, lens } = vscode;
  await page.setViewportSize({ width: 1560, height: 1180 });
  await vscode.open(FILE);
  await vscode.command('View: Toggle Primary Side Bar Visibility');
  for (const part of ['.hypothesis', '.chart .stretch', '.steps .link', '.span-tree .row'])
    await lens.locator(part).first().waitFor({ state: 'attached' });
  await page.mouse.move(0, 0);
  await page.locator('iframe.webview').screenshot({ path: join(ROOT, 'media', 'screenshot.png') });
} finally {
  await vscode.close();
}
