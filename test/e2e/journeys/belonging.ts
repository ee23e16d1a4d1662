import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { answerLine } from '../../support/traces';
import { THEMES, WIDE } from '../../support/workbench';
import { faults } from '../faults';
import { button, filterBy, spanRow, textOf, vscode } from '../vscode';

const TABS = ['Overview', 'Requests', 'What if', 'Call tree', 'Streaming', 'Sources'];

describe('belonging in VS Code', () => {
  it('keeps the filter, selection and zoom through a hidden tab, a growing file and a reload', async () => {
    await vscode.open('growing.otlp.jsonl');
    await filterBy('cloud.region = us');
    await textOf('.toolbar').toContain('90 of 120');
    await vscode.lens.getByText('First-token time by scope').click();
    await vscode.lens.locator('.scopes').getByRole('button', { name: '2.40 s' }).first().click();
    await textOf('.strip').toContain('7 of 90 selected');
    await button('Zoom in').click();
    await textOf('.ruler').toMatch(/^[1-9]/);
    const unchanged = async (selected: string) => {
      await textOf('.strip').toContain(selected);
      await textOf('.ruler').toMatch(/^[1-9]/);
      expect(await vscode.lens.getByRole('combobox').inputValue()).toBe('cloud.region = us');
    };

    await vscode.inExplorer('monday.json').dblclick();
    await vscode.page.locator('iframe.webview:visible').waitFor({ state: 'hidden' });
    await vscode.page.getByRole('tab', { name: /growing/ }).click();
    await unchanged('7 of 90 selected');

    appendFileSync(join(vscode.workspace, 'growing.otlp.jsonl'), answerLine(121, 3000));
    await unchanged('8 of 91 selected');

    await vscode.reload();
    await unchanged('8 of 91 selected');
  }, 240_000);

  it('works in Restricted Mode', async () => {
    await vscode.page.locator('.statusbar').getByText('Restricted Mode').waitFor();
    await vscode.open('day.otlp.jsonl');
    await textOf('h1').toContain('400 ms');
  });

  it('restores a folder after a reload', async () => {
    await vscode.contextMenu(['logs'], 'Open with TTFT Lens');
    await vscode.tab('Sources');
    await textOf('h1').toContain('2 of 2');
    await vscode.reload();
    await textOf('h1').toContain('2 of 2');
  }, 240_000);

  it.each(THEMES)(
    'has no serious accessibility fault or overflow in %s',
    async (theme) => {
      await vscode.theme(theme);
      await vscode.open('day.otlp.jsonl');
      await spanRow('chat small').click();
      await textOf('.span-details').toContain('Attributes');
      for (const tab of TABS) {
        await vscode.tab(tab);
        expect(await faults(), tab).toEqual([]);
      }
    },
    240_000,
  );

  it('fits half a laptop screen, with the diagnosis as a tab', async () => {
    onTestFinished(() => vscode.page.setViewportSize(WIDE));
    await vscode.open('chat.har');
    await vscode.page.setViewportSize({ width: 800, height: 700 });
    for (const tab of ['Diagnosis', ...TABS]) {
      await vscode.tab(tab);
      expect(await faults(), tab).toEqual([]);
    }
    await vscode.command('TTFT Lens: Show Missing Evidence');
    await textOf('.content').toContain('MISSING EVIDENCE');
  }, 240_000);

  it('walks a new user to a first diagnosis', async () => {
    await vscode.command('Welcome: Open Walkthrough');
    await vscode.pick('Get started with TTFT Lens');
    await vscode.page.locator('.getting-started-step').getByText('Open a Sample').first().click();
    await vscode.pick('Connections that are never reused');
    await textOf('.hypothesis').toMatch(/connection/i);
  });
});
