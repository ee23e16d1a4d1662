import { describe, expect, it } from 'vitest';
import { button, spanRow, textOf, vscode } from '../vscode';

const clipboard = () => vscode.page.evaluate(() => navigator.clipboard.readText());
const focusedRole = () => vscode.lens.locator('body').evaluate(() => document.activeElement?.getAttribute('role'));

// In this file a search takes 100 ms in 40 requests, and 800 ms in the 40 after them. The model takes 300 ms.
const SLOWED = 'slowed.otlp.jsonl';

describe('the first screen', () => {
  it("leads from an incident to its suspect's span", async () => {
    await vscode.open(SLOWED);
    await textOf('h1').toMatch(/^Since 09:06.*1\.10 s, up from 400 ms/);
    await textOf('.reasons').toContain('retrieve_documents went from 100 ms to 800 ms');
    await expect.poll(() => vscode.lens.locator('.chart .stretch').textContent()).toMatch(/since 09:06.*ongoing/);
    await button('Show its span').click();
    await textOf('.span-details h3').toBe('retrieve_documents');
    await textOf('.span-tree .row[aria-selected=true]').toContain('retrieve_documents 800 ms');
    const isInView = (row: Element) => row.getBoundingClientRect().bottom < innerHeight;
    await expect.poll(() => spanRow('retrieve_documents').evaluate(isInView)).toBe(true);

    await vscode.lens.getByRole('tab', { name: 'Typical before it' }).click();
    await textOf('.span-tree').toContain('Where 400 ms went');
  });

  it('leads from a step to an estimate, which follows its setting', async () => {
    await vscode.open(SLOWED);
    await vscode.lens
      .locator('.steps tr', { hasText: 'retrieve_documents' })
      .getByRole('button', { name: '−450 ms' })
      .click();
    await textOf('h1').toBe('With this change, P95 would fall from 1.10 s to about 300 ms');
    await textOf('.side').toContain('THIS ESTIMATE ASSUMES');

    const row = vscode.lens.locator('.changes tbody tr').first();
    await row.getByRole('combobox').selectOption('scale');
    await row.getByRole('spinbutton').fill('25');
    await textOf('h1').toContain('to about 500 ms');
    await button('Copy as a command').click();
    await expect.poll(clipboard).toBe(`ttft-lens what-if ${SLOWED} --scale retrieve_documents=25%`);

    await vscode.lens.getByRole('spinbutton', { name: 'Target' }).fill('200');
    await textOf('.summary').toContain('That misses 200 ms');
    await button('Find a way to 200 ms').click();
    await textOf('.summary').toMatch(/out of reach.*300 ms/);
  });

  it('leads to an estimate from a span, a hypothesis and the palette', async () => {
    const expectHalved = async () => {
      await textOf('h1').toContain('to about 700 ms');
      await button('Start again').click();
      await textOf('h1').toContain('As recorded');
      await vscode.tab('Overview');
    };
    await vscode.open(SLOWED);
    await vscode.tab('Overview');
    await spanRow('retrieve_documents').click();
    await vscode.lens.locator('.span-details').getByRole('button', { name: 'What if…' }).click();
    await expectHalved();
    await vscode.lens.locator('.hypothesis').getByRole('button', { name: 'What if…' }).first().click();
    await expectHalved();
    await vscode.command('TTFT Lens: What If');
    await vscode.pick('retrieve_documents');
    await expectHalved();
  });

  it("keeps the request while its like are listed, and takes the keyboard to a waterfall's rows", async () => {
    await vscode.open('day.otlp.jsonl');
    await vscode.command('TTFT Lens: Explain Slowest Request');
    await vscode.lens.locator('.side').getByRole('button', { name: 'Show 119 requests' }).first().click();
    await textOf('.request-table h2').toBe('REQUESTS BEHIND THE FINDING · 119');
    await textOf('.span-tree').toContain('Where 2.40 s went');
    await button('Back to the full list').click();

    await vscode.lens.getByRole('grid').press('Enter');
    await expect.poll(focusedRole).toBe('treegrid');
    await vscode.tab('Call tree');
    const tree = vscode.lens.getByRole('treegrid');
    await tree.press('Home');
    await tree.press('ArrowLeft');
    await textOf('.call-tree .row .name').toBe('POST /answer');
    await tree.press('Enter');
    await textOf('.waterfall h2').toBe('SELECTED REQUEST');
    await expect.poll(focusedRole).toBe('treegrid');
    await vscode.tab('Call tree');
    await textOf('.call-tree .row .name').toBe('POST /answer');
  });
});
