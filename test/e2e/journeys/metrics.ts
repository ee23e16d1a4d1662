import { describe, expect, it } from 'vitest';
import { button, textOf, vscode } from '../vscode';

// An engine with one slot, under a burst every 30 seconds. The first burst is 10 seconds into the 180.
const [TRACES, METRICS] = ['bursts.otlp.jsonl', 'bursts-metrics.json'];

describe('metrics beside traces', () => {
  it('are added to an open set, name the queue, and share the selection of the plot', async () => {
    await vscode.open(TRACES);
    await textOf('.reasons').toContain('grows with load');
    await button('Add metrics…').click();
    await vscode.pick('From files');
    await vscode.enterPath(METRICS);
    await textOf('.reasons').toContain("Requests wait in the engine's queue");
    const strip = vscode.lens.getByRole('img', { name: /^Waiting in the engine's queue over time, from 0 to \d+/ });
    await strip.scrollIntoViewIfNeeded();

    const [box, chart] = [await strip.boundingBox(), await vscode.lens.locator('.plots .chart').boundingBox()];
    expect([box.x, box.width]).toEqual([chart.x, chart.width]);
    // The axis has a margin of 3% at each end, inside 50 pixels on the left and 8 on the right.
    const xAt = (second: number) => box.x + 50 + ((box.width - 58) * (second / 180 + 0.03)) / 1.06;
    const { mouse } = vscode.page;
    await mouse.move(xAt(25), box.y + box.height / 2);
    await mouse.down();
    await mouse.move(xAt(36), box.y + box.height / 2, { steps: 4 });
    await mouse.up();
    await textOf('.series .figures').toMatch(/^mean [\d.]+ · selected: 0$/);
    await vscode.lens.locator('.plots .chart .brush .selection').waitFor();
    await textOf('.side').toContain('shows no sign that these requests waited');

    await vscode.lens.getByRole('combobox', { name: 'Another metric' }).selectOption('process_open_fds');
    await textOf('.series figcaption').toContain('process_open_fds mean 42');
  }, 240_000);

  it('open with the traces from the Explorer, and alone say what they lack', async () => {
    await vscode.contextMenu([TRACES, METRICS], 'Open with TTFT Lens');
    await textOf('.series figcaption').toContain("Waiting in the engine's queue");
    await vscode.closeEditors();
    await vscode.contextMenu([METRICS], 'Open with TTFT Lens');
    await textOf('.status-screen').toContain('Open it together with the traces');
  }, 240_000);
});
