import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/lib/test-tools.mjs';

/** A headless Chromium that reaches for nothing on its own. */
export async function launchBrowser(...moreArgs: string[]) {
  const executablePath = await findChromium();
  if (!executablePath) throw new Error('No Chromium was found. `npm test` gets one.');
  const args = [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
    '--disable-gpu',
    '--no-first-run',
    ...moreArgs,
  ];
  return chromium.launch({ executablePath, args, ignoreDefaultArgs: ['--hide-scrollbars'] });
}
