import { describe, expect, it } from 'vitest';
import { traceIdOf } from '../../support/traces';
import { spanRow, textOf, vscode } from '../vscode';

const run = (title: string) => vscode.command(`TTFT Lens: ${title}`);

function expectMissingEvidenceInView() {
  const section = vscode.lens.getByRole('region', { name: 'Missing evidence' });
  return expect
    .poll(() => section.evaluate((element) => element.getBoundingClientRect().bottom < innerHeight))
    .toBe(true);
}

describe('the palette', () => {
  it('Open Trace Files and Open Trace Folder', async () => {
    await run('Open Trace Files');
    await vscode.enterPath('monday.json');
    await textOf('h1').toContain('400 ms');
    await vscode.closeEditors();
    await run('Open Trace Folder');
    await vscode.enterPath('logs/');
    await textOf('.subline').toContain('2 requests');
  });

  it('Diagnose asks for a set where none is open', async () => {
    await run('Diagnose');
    await vscode.pick('Open a sample');
    // The list draws only the samples that are in view.
    await vscode.choice('simulated').waitFor();
    await vscode.input.fill('small RAG');
    await vscode.pick('A small RAG application');
    await textOf('.subline').toContain('24 requests');
    await textOf('.hypothesis').toContain('explains');
  });

  it('Explain Slowest Request and Go to Request', async () => {
    await vscode.open('day.otlp.jsonl');
    await run('Go to Request');
    await vscode.choice('POST /answer').waitFor();
    await vscode.input.fill('no-such-id');
    await vscode.page.keyboard.press('Enter');
    await vscode.page.locator('.quick-input-title').getByText('No request matches').waitFor();
    await vscode.input.fill(traceIdOf(7));
    await vscode.page.keyboard.press('Enter');
    await textOf('.waterfall').toContain(traceIdOf(7));
    await run('Explain Slowest Request');
    await textOf('.span-tree').toContain('Where 2.40 s went');
    await textOf('.hypothesis').toContain('This request spent 2.10 s in retrieve_documents');
    await run('Show Missing Evidence');
    await textOf('.diagnosis-head [aria-selected=true]').toBe('All');
    await expectMissingEvidenceInView();
  });

  it('Break Down By, Check Budgets and Analyze Streaming', async () => {
    await vscode.open('day.otlp.jsonl');
    await run('Break Down By');
    await vscode.pick('cloud.region');
    await textOf('[aria-label="By cloud.region"] tbody').toMatch(/eu 30 400 ms/);
    await run('Check Budgets');
    await textOf('[aria-label=Budgets] tbody').toMatch(/P95 ≤ 500 ms.*2\.40 s.*Broken/);
    await run('Analyze Streaming');
    await textOf('h1').toContain('50 tokens a second');
    await textOf('.content').toContain('11 chunks from the model');
  });

  it('Show Missing Evidence, also for a page that is hidden', async () => {
    await vscode.open('day.otlp.jsonl');
    await spanRow('chat small').waitFor();
    await vscode.inExplorer('monday.json').dblclick();
    await vscode.page.locator('.monaco-editor .view-lines').getByText('resourceSpans').first().waitFor();
    await run('Show Missing Evidence');
    await expectMissingEvidenceInView();
  });

  it('Add a Probe, and the button beside the advice', async () => {
    const opened = (text) => vscode.page.locator('.monaco-editor .view-lines').getByText(text).first().waitFor();
    await vscode.open('day.otlp.jsonl');
    await run('Show Missing Evidence');
    const missing = vscode.lens.getByRole('region', { name: 'Missing evidence' });
    await missing.getByText("The user's side").click();
    await missing.getByRole('button', { name: 'Add the probe to the project' }).click();
    await vscode.enterPath('probe.js');
    await opened(/probe.for.web.pages/);
    await run('Add a Probe');
    await vscode.pick('Python server');
    await vscode.enterPath('ttft_lens.py');
    await opened(/probe.for.Python.servers/);
  });

  it('Copy Diagnosis as Markdown', async () => {
    await vscode.open('day.otlp.jsonl');
    await run('Copy Diagnosis as Markdown');
    await vscode.page.locator('.statusbar').getByText('Copied the diagnosis').waitFor();
    const markdown = await vscode.page.evaluate(() => navigator.clipboard.readText());
    expect(markdown).toMatch(/^#+ .*400 ms/);
    expect(markdown).not.toContain('CANARY');
  });

  it('Copy Evidence for an Assistant', async () => {
    await vscode.open('day.otlp.jsonl');
    await run('Copy Evidence for an Assistant');
    await vscode.page.locator('.statusbar').getByText('Copied the evidence').waitFor();
    const prompt = await vscode.page.evaluate(() => navigator.clipboard.readText());
    expect(prompt).toContain('"missingEvidence"');
    expect(prompt).not.toContain('CANARY');
  });

  it('Show Log', async () => {
    await vscode.open('chat.har');
    await run('Show Log');
    await vscode.page.locator('.panel').getByText('Read chat.har').first().waitFor();
    await vscode.command('View: Toggle Panel Visibility');
  });
});
