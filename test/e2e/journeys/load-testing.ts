import { describe, expect, it } from 'vitest';
import { button, textOf, vscode } from '../vscode';

describe('load tests', () => {
  it('plots a sweep against load, and a load leads to its requests', async () => {
    await vscode.contextMenu(['sweep.jsonl'], 'Open with TTFT Lens');
    await textOf('.summary').toContain('stops holding between 4 req/s and 8 req/s');
    await textOf('.sweep tbody tr').toMatch(/^2 req\/s 100 0 .* holds .* 16 req\/s 100 20 .* no answer broken$/);
    await expect.poll(() => vscode.lens.locator('.sweep circle').count()).toBe(8);
    await button('8 req/s').click();
    await textOf('.strip.selection').toContain('rate-8');
  });

  it('opens results from the picker, and offers no time axis where they have no starts', async () => {
    await vscode.command('TTFT Lens: Open Trace Files');
    await vscode.enterPath('fast_individual_responses.json');
    await textOf('h1').toMatch(/The client waits 250 ms/);
    await textOf('.plots [role=tab]').toBe('Distribution Input tokens');
  });
});
