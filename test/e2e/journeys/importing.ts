import { describe, expect, it } from 'vitest';
import { jaegerMock, START_MS } from '../../support/jaeger-mock';
import { textOf, vscode } from '../vscode';

async function fill(field: string, prompt: string, text: string) {
  await vscode.pick(new RegExp(`^${field}`));
  await vscode.page.locator('.quick-input-widget').getByText(prompt).first().waitFor();
  await vscode.input.fill(text);
  await vscode.page.keyboard.press('Enter');
}

const timeAt = (offsetMs: number) => new Date(START_MS + offsetMs).toISOString();

describe('importing', () => {
  it('Import from Jaeger opens what it saved, and Read Part of the Traces narrows it, also after a reload', async () => {
    const { url, seen } = await jaegerMock(Array.from({ length: 50 }, (_, number) => number * 1000));
    await vscode.command('TTFT Lens: Import from Jaeger');
    await fill('Address', 'The address of', url);
    await fill('Service', 'A service that', 'api');
    await fill('Since', 'A time such as', timeAt(0));
    await fill('Until', 'A time such as', timeAt(60_000));
    await vscode.pick('Continue');
    await vscode.pick('Send no key');
    await textOf('.subline').toContain('50 requests');
    expect(seen[0].authorization).toBeUndefined();

    await vscode.command('TTFT Lens: Read Part of the Traces');
    await fill('Since', 'A time such as', timeAt(30_000));
    await vscode.pick('Continue');
    await textOf('.subline').toMatch(/traces from .*20 requests/);
    await textOf('.toolbar').toContain('Part of the traces');

    await vscode.reload();
    await textOf('.subline').toMatch(/traces from .*20 requests/);
  }, 240_000);
});
