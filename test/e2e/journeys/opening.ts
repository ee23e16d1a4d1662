import { describe, expect, it } from 'vitest';
import { button, textOf, vscode } from '../vscode';

describe('opening', () => {
  it('shows the answer first when a trace file is clicked', async () => {
    await vscode.open('day.otlp.jsonl');
    await textOf('h1').toMatch(/2\.40 s, up from 400 ms, and then it recovered/);
    await textOf('.subline').toMatch(/400 ms.*2\.40 s at P95/);
    await textOf('.span-tree').toMatch(/t0.*t3.*t4.*retrieve_documents 2\.10 s usually 100 ms/);
    await textOf('.side').toMatch(
      /OBSERVATIONS.*HYPOTHESES.*MISSING EVIDENCE.*SUGGESTED EXPERIMENTS.*OPERATIONAL RISKS/,
    );
  });

  it('opens a compressed trace file when it is clicked', async () => {
    await vscode.open('day.otlp.jsonl.gz');
    await textOf('h1').toMatch(/2\.40 s, up from 400 ms/);
  });

  it('opens one large request on its waterfall', async () => {
    await vscode.open('wide.otlp.json');
    await textOf('.toolbar [role=tab][aria-selected=true]').toBe('Requests');
    await textOf('.span-tree .row').toMatch(/batch.*×1,500 item/);
    await vscode.tab('Overview');
    await textOf('.labelled-bars').toContain('This request');
    // `wideTrace` starts at 14:13:20 UTC.
    await textOf('.chart').toMatch(/14:13:20/);
    await vscode.tab('Call tree');
    await textOf('.call-tree .row').toMatch(/item.* 1,500 100%/);
  });

  it('says how the requests are ordered where first content is not recorded', async () => {
    await vscode.open('unmarked.otlp.json');
    await vscode.tab('Requests');
    await textOf('.request-table .section-head').toContain('Ordered by total time');
  });

  it("opens the Explorer's selection as one set", async () => {
    await vscode.contextMenu(['monday.json', 'tuesday.json'], 'Open with TTFT Lens');
    await textOf('h1').toContain('500 ms');
  });

  it('opens plain JSON as text, and in TTFT Lens from the editor title', async () => {
    await vscode.inExplorer('tuesday.json').dblclick();
    await vscode.page.locator('.monaco-editor .view-lines').getByText('resourceSpans').first().waitFor();
    await vscode.page.locator('.editor-actions').getByRole('button', { name: 'Open with TTFT Lens' }).click();
    await textOf('h1').toContain('600 ms');
  });

  it('opens a folder, and lists what was cut off', async () => {
    await vscode.contextMenu(['logs'], 'Open with TTFT Lens');
    await vscode.tab('Sources');
    await textOf('h1').toBe('2 of 2 requests have a model call');
    await textOf('.problem').toContain('cut.jsonl');
  });

  it('names a file that cannot be read, and the cause', async () => {
    await vscode.open('login.otlp.json');
    await textOf('[role=alert]').toMatch(/login\.otlp\.json.*(HTML|web page)/);
    await button('Open as text').click();
    await vscode.page.locator('.monaco-editor .view-lines').getByText('html').first().waitFor();
  });

  it.skipIf(process.platform === 'win32')("turns the backend's death into a message, and recovers", async () => {
    await vscode.open('day.otlp.jsonl');
    const backends = () => vscode.backendPids();
    // The page's backend, and the spare one that waits for the next file.
    await expect.poll(backends).toHaveLength(2);
    for (const pid of backends()) process.kill(pid, 'SIGKILL');
    await textOf('[role=alert]').toContain('stopped unexpectedly');
    await button('Try again').click();
    await textOf('h1').toContain('400 ms');
    await expect.poll(backends).toHaveLength(2);
    await vscode.closeEditors();
    await expect.poll(backends).toHaveLength(1);
  });
});
