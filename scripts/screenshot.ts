/** `npm run screenshot`: retakes media/screenshot.png from a simulated sample, in a real VS Code. */
import { join } from 'node:path';
import { Workbench } from '../test/support/workbench';
import { packageExtension, ROOT } from './lib/run.mjs';

packageExtension();
const vscode = await Workbench.start({});
try {
  const { page, lens } = vscode;
  await page.setViewportSize({ width: 1560, height: 1200 });
  await vscode.command('View: Toggle Primary Side Bar Visibility');
  await vscode.command('TTFT Lens: Open a Sample');
  await vscode.pick('Connections that are never reused');
  for (const part of ['.hypothesis', '.chart .trend', '.span-tree .row'])
    await lens.locator(part).first().waitFor({ state: 'attached' });
  await page.mouse.move(0, 0);
  await page.locator('iframe.webview').screenshot({ path: join(ROOT, 'media', 'screenshot.png') });
} finally {
  await vscode.close();
}
