import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { clickHouseStandIn } from '../../support/stores/clickhouse';
import { jaegerStandIn } from '../../support/stores/jaeger';
import { langfuseStandIn } from '../../support/stores/langfuse';
import { prometheusStandIn } from '../../support/stores/prometheus';
import { tempoStandIn } from '../../support/stores/tempo';
import { numbersBelow, START_MS, traffic } from '../../support/stores/traffic';
import { textOf, vscode } from '../vscode';

async function answer(prompt: string, text: string) {
  await vscode.page.locator('.quick-input-widget').getByText(prompt).first().waitFor();
  await vscode.input.fill(text);
  await vscode.page.keyboard.press('Enter');
}

async function fill(field: string, prompt: string, text: string) {
  await vscode.pick(new RegExp(`^${field}`));
  await answer(prompt, text);
}

const timeAt = (offsetMs: number) => new Date(START_MS + offsetMs).toISOString();

async function fillRange() {
  await fill('Since', 'A time such as', timeAt(0));
  await fill('Until', 'A time such as', timeAt(60_000));
}

async function chooseStore(name: string, url: string) {
  await vscode.command('TTFT Lens: Import from a Store');
  await vscode.pick(new RegExp(`^\\s*${name}`));
  await fill('Address', 'The address of', url);
}

async function sendWithoutKey() {
  await vscode.pick('Continue');
  await vscode.pick('Send no key');
}

describe('importing', () => {
  it('Import from Jaeger opens what it saved, and Read Part of the Traces narrows it, also after a reload', async () => {
    const { url, seen } = await jaegerStandIn(traffic(50, 1000), { api: 'v3' });
    await vscode.command('TTFT Lens: Import from Jaeger');
    await fill('Address', 'The address of', url);
    await fill('Service', 'A service that', 'api');
    await fillRange();
    await sendWithoutKey();
    await textOf('.subline').toMatch(/\b50 (model )?requests/);
    expect(seen[0].headers.authorization).toBeUndefined();

    await vscode.command('TTFT Lens: Read Part of the Traces');
    await fill('Since', 'A time such as', timeAt(30_000));
    await vscode.pick('Continue');
    await textOf('.subline').toMatch(/traces from .*20 (model )?requests/);
    await textOf('.toolbar').toContain('Part of the traces');

    await vscode.reload();
    await textOf('.subline').toMatch(/traces from .*20 (model )?requests/);
  }, 240_000);

  it('an import from Langfuse is repeated with Enter alone, and its key is in no file', async () => {
    const { url, seen } = await langfuseStandIn(traffic(12, 1000));
    await chooseStore('Langfuse', url);
    await fill('Public key', 'Its secret key', 'public');
    await fillRange();
    await vscode.pick('Continue');
    await vscode.pick('Enter a key');
    await answer('secret storage', 'KEY-CANARY');
    await textOf('.subline').toMatch(/\b12 (model )?requests/);
    await vscode.closeEditors();

    await vscode.command('TTFT Lens: Import from a Store');
    for (const first of [url, 'Continue', 'Use the saved key']) {
      await vscode.page.locator('.quick-input-list .monaco-list-row.focused').filter({ hasText: first }).waitFor();
      await vscode.page.keyboard.press('Enter');
    }
    await textOf('.subline').toMatch(/\b12 (model )?requests/);
    expect(seen.map(({ headers }) => headers.authorization)).toEqual(
      Array(2).fill(`Basic ${btoa('public:KEY-CANARY')}`),
    );
    const files = readdirSync(vscode.workspace).filter((name) => name.endsWith('.langfuse.jsonl'));
    expect(files.map((name) => readFileSync(join(vscode.workspace, name), 'utf8').includes('CANARY'))).toEqual([
      false,
      false,
    ]);
  }, 240_000);

  it('an import from Tempo that is cancelled opens what had come', async () => {
    const store = await tempoStandIn(traffic(30, 1000));
    store.before = (_, number) => number > 9;
    await chooseStore('Tempo', store.url);
    await fillRange();
    await sendWithoutKey();
    const toasts = vscode.page.locator('.notifications-toasts');
    await toasts.getByText('Saved so far: 8').waitFor();
    await toasts.getByRole('button', { name: 'Cancel' }).click();
    await toasts.getByText('.incomplete.tempo.jsonl').waitFor();
    await textOf('.subline').toMatch(/\b8 (model )?requests/);
  }, 240_000);

  it("traces from ClickHouse get Prometheus's metrics for their own time", async () => {
    await chooseStore('ClickHouse', (await clickHouseStandIn(traffic(40, 1000))).url);
    await fillRange();
    await sendWithoutKey();
    await textOf('.subline').toMatch(/\b40 (model )?requests/);

    const { url, seen } = await prometheusStandIn(numbersBelow(60).map((at) => [START_MS + at * 1000, at % 5]));
    await chooseStore('Prometheus', url);
    await sendWithoutKey();
    await vscode.page.getByRole('tab', { name: /clickhouse\.jsonl and 1 more/ }).waitFor();
    await vscode.lens.locator('figure.series').first().waitFor();
    // The last request ends after 39.9 s, and a minute is added on each side.
    expect(seen).toMatchObject([
      { query: { time: `${START_MS / 1000 + 100}`, query: expect.stringMatching(/\[161s\]$/) } },
    ]);
  }, 240_000);
});
