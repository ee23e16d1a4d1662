import { describe, expect, it } from 'vitest';
import { button, spanRow, textOf, vscode } from '../vscode';

describe('exploring', () => {
  it('leads from a sample to a hypothesis, its requests, a waterfall and a line of source', async () => {
    await vscode.command('TTFT Lens: Open a Sample');
    await vscode.pick('The backend reports 380 ms');
    await textOf('.toolbar').toContain('Simulated');
    const hypothesis = vscode.lens.locator('.hypothesis').filter({ hasText: 'rerank_documents' }).first();
    const link = hypothesis.getByRole('button', { name: /^Show \d+ requests/ }).first();
    const count = /\d+/.exec(await link.innerText())![0];
    await link.click();
    await textOf('.request-table h2').toBe(`SELECTED REQUESTS · ${count}`);

    await vscode.lens.locator('.request-table .row').nth(2).click();
    await expect
      .poll(() => vscode.lens.locator('.request-table .row').nth(2).getAttribute('aria-selected'))
      .toBe('true');
    await spanRow('rerank_documents').click();
    const source = button(/^rerank-documents\.ts:\d+/);
    const line = /:(\d+)/.exec(await source.innerText())![1];
    await source.click();
    await vscode.page.getByRole('tab', { name: /rerank-documents\.ts/ }).waitFor();
    await vscode.page.locator('.statusbar').getByText(`Ln ${line}, Col 1`).waitFor();
  });

  it('explains a spike that is dragged over', async () => {
    await vscode.open('day.otlp.jsonl');
    const overlay = vscode.lens.locator('.chart .overlay');
    await spanRow('retrieve_documents').waitFor();
    // The summary's reasons come last, and move the plot down.
    await vscode.lens.locator('.reasons p').first().waitFor();
    await overlay.hover();
    const { x, y, width, height } = (await overlay.boundingBox())!;
    await vscode.page.mouse.move(x + 0.3 * width, y + 2);
    await vscode.page.mouse.down();
    await vscode.page.mouse.move(x + 0.7 * width, y + 0.5 * height, { steps: 4 });
    await vscode.page.mouse.up();
    await textOf('.strip').toContain('10 of 120 selected');
    await textOf('.hypothesis').toMatch(/explains 2\.00 s.*The selected requests spend 2\.10 s in retrieve_documents/);
    await vscode.tab('Call tree');
    await textOf('.call-tree .row').toContain('retrieve_documents rag-api 2.10 s');
  });

  it('selects in a plot, completes a filter and walks the table by keyboard', async () => {
    await vscode.open('day.otlp.jsonl');
    const chart = vscode.lens.locator('.chart[role=application]');
    await chart.press('ArrowRight');
    await textOf('.strip').toMatch(/^\d+ of 120 selected/);
    await chart.press('Escape');

    const box = vscode.lens.getByRole('combobox');
    await box.fill('regi');
    await textOf('[role=option]').toBe('cloud.region label');
    await box.press('ArrowDown');
    await box.press('Enter');
    await textOf('[role=option]').toMatch(/^us .* eu /);
    await box.press('ArrowDown');
    await box.press('Enter');
    await vscode.tab('Requests');
    await textOf('.request-table h2').toBe('REQUESTS · 90');

    await vscode.lens.getByRole('grid').press('End');
    await textOf('.span-tree').toContain('Where 400 ms went');
    await expect
      .poll(() => vscode.lens.locator('.request-table [aria-selected=true]').getAttribute('aria-rowindex'))
      .toBe('91');
  });

  it('sorts by a chosen column, and keeps only the rows in view', async () => {
    await vscode.open('day.otlp.jsonl');
    await vscode.tab('Requests');
    await button('Choose columns').click();
    await vscode.pick('Retrieval');
    await vscode.page.getByRole('button', { name: 'OK' }).click();
    await vscode.lens.getByRole('columnheader', { name: 'Retrieval' }).getByRole('button').click();
    await vscode.lens.locator('[aria-sort=descending]').getByText('Retrieval').click();
    await textOf('.request-table .row[aria-rowindex="2"]').toMatch(/400 ms.*100 ms/);
    expect(await vscode.lens.locator('.request-table .row').count()).toBeLessThan(120);
  });
});
