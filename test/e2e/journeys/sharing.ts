import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { launchBrowser } from '../../support/browser';
import { filterBy, spanRow, textOf, vscode } from '../vscode';

async function exportAs(format: string, name: string) {
  await vscode.command('TTFT Lens: Export Report');
  await vscode.pick(format);
  if (format === 'HTML') {
    await vscode.choice('POST /answer').waitFor();
    await vscode.page.getByRole('button', { name: 'OK' }).click();
  }
  await vscode.enterPath(name);
  await vscode.page.locator('.notifications-toasts').getByText(`Saved ${name}`).waitFor();
  await vscode.command('Notifications: Clear All Notifications');
  return join(vscode.workspace, name);
}

async function openInBrowser(path: string) {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(path).href);
  return { page, requests };
}

describe('sharing', () => {
  it('exports the filtered requests as HTML that needs no network, and as CSV', async () => {
    await vscode.open('day.otlp.jsonl');
    await filterBy('cloud.region = eu');
    await textOf('.toolbar').toContain('30 of 120');

    const path = await exportAs('HTML', 'report.html');
    const { page, requests } = await openInBrowser(path);
    expect(await page.locator('body').innerText()).toMatch(/30 requests[^]*retrieve_documents/);
    expect(requests).toEqual([pathToFileURL(path).href]);
    expect(readFileSync(path, 'utf8')).not.toContain('CANARY');

    const csv = readFileSync(await exportAs('CSV', 'report.csv'), 'utf8');
    expect(csv.trim().split('\n')).toHaveLength(31);
  });

  it('keeps hostile text plain in every view and in the report', async () => {
    const markup = '<img src=x onerror=alert(1)>';
    await vscode.open('hostile.otlp.json');
    await spanRow(markup).click();
    await textOf('.span-details').toMatch(/<img src=x.*__proto__.*constructor/);
    await textOf('.steps').toContain(markup);
    for (const tab of ['Requests', 'What if', 'Streaming', 'Sources', 'Call tree']) {
      await vscode.tab(tab);
      await vscode.untilShown();
      expect(await vscode.lens.locator('#root img, #root script').count()).toBe(0);
    }
    await textOf('.call-tree').toContain(markup);

    const { page } = await openInBrowser(await exportAs('HTML', 'hostile.html'));
    expect(await page.locator('body').textContent()).toContain(markup);
    expect(await page.locator('img').count()).toBe(0);
  });

  it('gives the page a policy that allows no address and no inline script', async () => {
    await vscode.open('day.otlp.jsonl');
    const policy = await vscode.lens.locator('meta[http-equiv=Content-Security-Policy]').getAttribute('content');
    expect(policy).toMatch(/^default-src 'none'; script-src 'nonce-[^']+';/);
    expect(policy).not.toMatch(/unsafe|connect-src|img-src/);
  });
});
