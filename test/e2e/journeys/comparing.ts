import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { THEMES, WIDE } from '../../support/workbench';
import { faults } from '../faults';
import { button, filterBy, textOf, vscode } from '../vscode';

const TABS = ['Compare', 'Groups', 'Call tree', 'Two requests'];

/** The later file is selected first: the order comes from the traces. */
async function compareFromExplorer() {
  await vscode.contextMenu(['v2.json', 'v1.json'], 'Compare with TTFT Lens');
  await textOf('h1').toContain('Regressed: the same kind of request is 300 ms slower');
  await vscode.page.getByRole('tab', { name: /v1\.json ↔ v2\.json/ }).waitFor();
}

describe('comparing', () => {
  it('compares two files from the Explorer, and leads from the change to two waterfalls', async () => {
    await compareFromExplorer();
    await textOf('.hypothesis').toMatch(/400 ms in retrieve_documents, up from 100 ms/);
    await textOf('.threshold').toContain('A change counts from 20');
    await textOf('.changed-steps tbody').toBe('retrieve_documents 100 ms 400 ms +300 ms slower');
    await vscode.tab('Call tree');
    await textOf('.call-tree .row').toMatch(/retrieve_documents rag-api \+300 ms \+300 ms 100 ms 400 ms/);
    const scroller = vscode.lens.locator('.call-tree .scroller');
    expect(await scroller.evaluate((list) => list.scrollHeight - list.clientHeight)).toBe(0);
    await vscode.tab('Compare');
    await button('T3 retrieve_documents').click();
    await textOf('.one-side:first-child .span-tree').toMatch(/retrieve_documents\D*100 ms/);
    await textOf('.one-side:last-child .span-tree').toMatch(/retrieve_documents\D*400 ms/);
    await textOf('.one-side:first-child .request-table .row').toMatch(/a000…\d+f 01-12 09:0\d:\d0/);
    const rulers = vscode.lens.locator('.ruler');
    await expect.poll(async () => new Set(await rulers.allInnerTexts()).size).toBe(1);
  });

  it('keeps the swap, the filter and the grouping through a reload', async () => {
    await compareFromExplorer();
    await button('Swap').click();
    await vscode.page.getByRole('tab', { name: /v2\.json ↔ v1\.json/ }).waitFor();
    await button('Group by…').click();
    await vscode.pick('cloud.region');
    await vscode.page.getByRole('button', { name: 'OK' }).click();
    await textOf('.groups tbody').toMatch(/us 30 → 30.*eu 10 → 10/);
    await filterBy('inputTokens < 1005');
    const unchanged = async () => {
      await textOf('h1').toContain('Improved: the same kind of request is 300 ms faster');
      await textOf('.content').toMatch(/v2\.json \(2\d requests\).*Grouped by cloud\.region, as you chose/);
    };
    await unchanged();
    await vscode.reload();
    await unchanged();
  }, 240_000);

  it('compares with the file that was selected before, and copies and exports the result', async () => {
    await vscode.contextMenu(['v2.json'], 'Select for TTFT Compare');
    await vscode.contextMenu(['v1.json'], 'Compare TTFT with Selected');
    await textOf('h1').toContain('Improved');
    await button('Copy the comparison as Markdown').click();
    await expect.poll(() => vscode.page.evaluate(() => navigator.clipboard.readText())).toMatch(/^## Improved/);
    await vscode.command('TTFT Lens: Export Report');
    await vscode.pick('JSON');
    await vscode.enterPath('change.json');
    await vscode.page.locator('.notifications-toasts').getByText('Saved change.json').waitFor();
    await vscode.command('Notifications: Clear All Notifications');
    const saved = readFileSync(join(vscode.workspace, 'change.json'), 'utf8');
    expect(JSON.parse(saved)).toMatchObject({ verdict: 'improved', change: { totalMs: -300 } });
    expect(saved).not.toContain('CANARY');
  });

  it('asks for both sides from the palette', async () => {
    await vscode.command('TTFT Lens: Compare Two Sets');
    for (const name of ['v1.json', 'v2.json']) {
      await vscode.pick('Trace files…');
      await vscode.enterPath(name);
    }
    await textOf('h1').toContain('Regressed');
  });

  it('splits an open set by a label, or at a moment', async () => {
    await vscode.open('day.otlp.jsonl');
    await button('Compare with…').click();
    await vscode.pick('split by a label');
    await vscode.pick('cloud.region');
    await textOf('.content').toContain('cloud.region = eu (30 requests) → cloud.region = us (90)');
    await vscode.command('TTFT Lens: Compare With');
    await vscode.pick('split at a moment');
    await vscode.page.getByText('A moment between').waitFor();
    await vscode.input.fill('2026-01-12T09:05');
    await vscode.page.keyboard.press('Enter');
    await textOf('.content').toContain('until 2026-01-12T09:05 (30 requests)');
    await textOf('h1').toContain('one episode');
  });

  it("keeps the open set's filter, names a swapped split, and says which side a time range has emptied", async () => {
    await vscode.contextMenu(['v2.json'], 'Open with TTFT Lens');
    await vscode.untilShown();
    await filterBy('inputTokens < 1005');
    await button('Compare with…').click();
    await vscode.pick('split by a label');
    await vscode.pick('cloud.region');
    await textOf('.content').toMatch(/cloud\.region = eu \(\d requests\)/);
    await button('Swap').click();
    await vscode.page.getByRole('tab', { name: /cloud\.region: us ↔ eu/ }).waitFor();
    await vscode.command('TTFT Lens: Read Part of the Traces');
    await vscode.pick(/^Since/);
    await vscode.page.locator('.quick-input-widget').getByText('A time such as').first().waitFor();
    await vscode.input.fill('2026-01-12T11:53');
    await vscode.page.keyboard.press('Enter');
    await vscode.pick('Continue');
    await textOf('h1').toContain('"After" has no requests');
    await textOf('.content').toContain('Only a part of the traces was read');
  });

  it('opens a sample that is a pair as a comparison', async () => {
    await vscode.command('TTFT Lens: Open a Sample');
    await vscode.pick('Slower overall, with nothing slower');
    await textOf('h1').toContain('Mix shift');
    await textOf('.content').toContain('simulated data');
    await vscode.tab('Call tree');
    await textOf('.toolbar').toContain('Simulated');
  });

  it('has no serious accessibility fault or overflow in any theme, wide or narrow', async () => {
    onTestFinished(() => vscode.page.setViewportSize(WIDE));
    await compareFromExplorer();
    const checkAll = async (tabs: string[], setting: string) => {
      for (const tab of tabs) {
        await vscode.tab(tab);
        expect(await faults(), `${tab}, ${setting}`).toEqual([]);
      }
    };
    for (const theme of THEMES) {
      await vscode.theme(theme);
      await checkAll(TABS, theme);
    }
    await vscode.page.setViewportSize({ width: 800, height: 700 });
    await checkAll(['Diagnosis', ...TABS], 'narrow');
  }, 300_000);
});
