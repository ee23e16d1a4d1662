import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { button, spanRow, textOf, vscode } from '../vscode';

describe('the waterfall', () => {
  it('zooms, pans, collapses and searches', async () => {
    await vscode.open('day.otlp.jsonl');
    await vscode.tab('Requests');
    const bar = spanRow('chat small').locator('.span-bar.critical');
    const place = () => bar.evaluate((element: HTMLElement) => [element.offsetLeft, element.offsetWidth]);
    const [left, width] = await place();

    await spanRow('chat small')
      .locator('.track')
      .hover({ position: { x: left + width / 2, y: 4 } });
    await vscode.page.keyboard.down('Control');
    await vscode.page.mouse.wheel(0, -100);
    await vscode.page.keyboard.up('Control');
    await expect.poll(async () => (await place())[1]).toBeGreaterThan(1.3 * width);

    const [zoomedLeft] = await place();
    const box = (await spanRow('chat small').locator('.track').boundingBox())!;
    await vscode.page.mouse.move(box.x + 200, box.y + 4);
    await vscode.page.mouse.down();
    await vscode.page.mouse.move(box.x + 240, box.y + 4, { steps: 4 });
    await vscode.page.mouse.up();
    await expect.poll(async () => (await place())[0]).toBeCloseTo(zoomedLeft + 40, -1);

    const tree = vscode.lens.getByRole('treegrid');
    await tree.press('0');
    await expect.poll(place).toEqual([left, width]);
    await tree.press('Home');
    await textOf('.span-details h3').toBe('POST /answer');
    await tree.press('ArrowLeft');
    await textOf('.span-tree .row .name').toBe('POST /answer');
    await vscode.lens.getByRole('textbox', { name: 'Find a span' }).fill('chat');
    await textOf('.span-tree .row .name').toBe('POST /answer chat small');
  });

  it('says where a figure came from', async () => {
    await vscode.open('day.otlp.jsonl');
    // The summary and the steps come later, and move the table from under the pointer.
    await textOf('.content').toMatch(/Try first.*If it took no time/);
    await vscode.lens.getByText('First-token time by scope').click();
    await vscode.lens
      .getByRole('row', { name: /^Model call/ })
      .getByRole('button')
      .first()
      .hover();
    await textOf('[role=tooltip]').toContain('ttft.first_content.received');
  });

  it('masks a private value until it is clicked', async () => {
    await vscode.open('day.otlp.jsonl');
    await spanRow('chat small').click();
    await textOf('.span-details').toContain('gen_ai.input.messages Show');
    expect(await vscode.lens.locator('body').innerHTML()).not.toContain('CANARY');
    await vscode.lens.locator('dt:has-text("gen_ai.input.messages") + dd button').click();
    await textOf('.span-details pre').toContain('CANARY-PROMPT How do refunds work?');
  });

  it('opens a line that was recorded in a container under the older names', async () => {
    await vscode.open('day.otlp.jsonl');
    await spanRow('retrieve_documents').click();
    await button('search.py:3').click();
    await vscode.page.locator('.statusbar').getByText('Ln 3, Col 1').waitFor();
  });

  it('saves a choice of the answering call and of its first content', async () => {
    const config = join(vscode.workspace, 'ttft-lens.json');
    onTestFinished(() => rmSync(config, { force: true }));
    await vscode.open('two-calls.otlp.json');
    await spanRow('chat small').click();
    await button('Use as the answering call').click();
    await textOf('.span-details').toContain('because ttft-lens.json names it');
    await vscode.lens.locator('summary', { hasText: 'began' }).click();
    await button('Use as the first content').click();
    await expect
      .poll(() => JSON.parse(readFileSync(config, 'utf8')))
      .toMatchObject({
        answeringCalls: [{ span: 'draft' }],
        firstContentEvents: [{ event: 'began' }],
      });
    await textOf('h1').toContain('150 ms to send the first content');
  });

  it('treats spans that no producer knows as model calls and as turns', async () => {
    const config = join(vscode.workspace, 'ttft-lens.json');
    onTestFinished(() => rmSync(config, { force: true }));
    await vscode.open('unknown-names.otlp.json');
    await vscode.tab('Requests');
    await spanRow('ponder').click();
    await button('Treat as a model call').click();
    await textOf('.toolbar').toContain('Corrected');
    await spanRow('exchange').click();
    await button('Treat as a turn').click();
    await textOf('.request-table h2').toBe('REQUESTS · 2');
    expect(JSON.parse(readFileSync(config, 'utf8')).names.spans).toEqual({ ponder: 'model-call', exchange: 'turn' });
  });

  it("switches to an agent's final answer, and undoes a correction", async () => {
    const config = join(vscode.workspace, 'ttft-lens.json');
    onTestFinished(() => rmSync(config, { force: true }));
    await vscode.open('agent.otlp.jsonl');
    await textOf('h1').toContain('400 ms to send the first content');
    await vscode.lens.getByRole('tab', { name: 'Final answer', exact: true }).click();
    await textOf('h1').toContain('The final answer takes at least 4.10 s');
    await textOf('.hypothesis').toContain('The tool lookup_order');
    await vscode.command('TTFT Lens: Switch Between First Content and Final Answer');
    await textOf('h1').toContain('400 ms to send the first content');

    const chooseLastRound = async () => {
      await vscode.lens.getByRole('tab', { name: 'Whole request' }).click();
      await spanRow('Round 2').click();
      await button('Use as the answering call').click();
      await textOf('.toolbar').toContain('Corrected');
      expect(JSON.parse(readFileSync(config, 'utf8')).answeringCalls).toEqual([{ route: '/agent', position: -1 }]);
    };
    const expectUndone = async () => {
      await textOf('.toolbar').not.toContain('Corrected');
      expect(JSON.parse(readFileSync(config, 'utf8'))).toEqual({ version: 1, answeringCalls: [] });
    };
    await chooseLastRound();
    await vscode.page.locator('.notifications-toasts').getByRole('button', { name: 'Undo' }).first().click();
    await expectUndone();
    await chooseLastRound();
    await button('Undo…').click();
    await vscode.pick('The answering call is the last call');
    await expectUndone();
  });
});
