/** How a real VS Code behaves with a million spans open: its extension host, its frames, and its memory afterwards. */
import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Locator } from 'playwright-core';
import { Workbench } from '../../test/support/workbench';
import { timed } from './editor';
import { LARGE_ID, largeTrace } from './waterfall';

const WATCH_FOLDER = '../extensions/bench.host-watch-0.0.1';
const FILES = ['million.otlp.jsonl', 'large.otlp.json'];
const REST_MS = 6000;
const WHEEL_TURNS = 120;
const FRAME_MS = 1000 / 60;

type Report = (title: string, figure: string) => void;

const msText = (ms: number) => `${Math.round(ms)} ms`;

const watchFiles = () =>
  Object.fromEntries(
    ['package.json', 'extension.cjs'].map((name) => [
      `${WATCH_FOLDER}/${name}`,
      readFileSync(join(import.meta.dirname, 'host-watch', name)),
    ]),
  );

function watched({ workspace }: Workbench): { longestMs: number; loadedBytes: number }[] {
  const lines = readFileSync(join(workspace, WATCH_FOLDER, 'blocks.jsonl'), 'utf8').split('\n');
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

async function longestBlockMs(vscode: Workbench, work: () => Promise<unknown>): Promise<number> {
  const from = watched(vscode).length;
  await work();
  await setTimeout(300);
  return watched(vscode)
    .slice(from)
    .reduce((most, { longestMs }) => Math.max(most, longestMs), 0);
}

/** The times between the page's frames, while the wheel turns over an element once a frame, or as fast as it is taken. */
async function frameTimes(vscode: Workbench, over: Locator, pixels: number): Promise<string> {
  await over.hover();
  await over.evaluate(() => {
    const frames = (window.benchFrames = []);
    void (async () => {
      while (window.benchFrames === frames) frames.push(await new Promise(requestAnimationFrame));
    })();
  });
  for (let turn = 0; turn < WHEEL_TURNS; turn++)
    await Promise.all([vscode.page.mouse.wheel(0, pixels), setTimeout(FRAME_MS)]);
  const frames: number[] = await vscode.lens.locator('body').evaluate(() => {
    const { benchFrames } = window;
    window.benchFrames = undefined;
    return benchFrames;
  });
  const gapsMs = frames.slice(1).map((atMs, at) => atMs - frames[at]);
  gapsMs.sort((a, b) => a - b);
  return [0.5, 0.95, 1].map((share) => msText(gapsMs[Math.ceil(share * gapsMs.length) - 1])).join(', ');
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Clicks, and waits for the page's backend to end. */
async function endingBy(vscode: Workbench, button: Locator): Promise<string> {
  const residentKBOf = (pid: number) => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)]));
  const [{ pid, residentKB }, spare] = vscode
    .backendPids()
    .map((pid) => ({ pid, residentKB: residentKBOf(pid) }))
    .sort((a, b) => b.residentKB - a.residentKB);
  await button.hover();
  await vscode.page.mouse.down();
  const ms = await timed(async () => {
    await vscode.page.mouse.up();
    for (let tries = 0; isAlive(pid); tries++) {
      if (tries === 5000) throw new Error('The backend did not end.');
      await setTimeout(2);
    }
  });
  const left = spare ? `; the spare backend keeps ${Math.round(spare.residentKB / 1024)} MB` : '';
  return `${Math.round(residentKB / 1024)} MB in ${msText(ms)}${left}`;
}

async function reportActivation(vscode: Workbench, report: Report): Promise<void> {
  await vscode.command('Developer: Show Running Extensions');
  const row = vscode.page.locator('.runtime-extensions-editor .monaco-list-row').filter({ hasText: 'TTFT Lens' });
  const [, ms] = /Activation: (\d+)/.exec(await row.innerText());
  report('Activation, as VS Code times it', msText(Number(ms)));
  const since = watched(vscode).filter(({ loadedBytes }) => loadedBytes > 0);
  report('Longest block of the extension host, around it', msText(Math.max(since[0].longestMs, since[1].longestMs)));
  report('Code loaded into the extension host', `${Math.round(since.at(-1).loadedBytes / 1000)} kB`);
  await vscode.closeEditors();
}

async function reportUse(vscode: Workbench, report: Report): Promise<void> {
  const { lens, page } = vscode;
  const frames = async (title: string, over: Locator, pixels: number) => {
    const before = await over.innerText();
    report(`Frames, ${title}: P50, P95, longest`, await frameTimes(vscode, over, pixels));
    if ((await over.innerText()) === before) throw new Error(`Nothing moved while ${title}.`);
  };
  const settled = () => lens.locator('.diagnosis-panel[aria-busy=false]').waitFor();

  await vscode.tab('Requests');
  await settled();
  await frames('scrolling the table', lens.locator('.request-table .scroller'), 100);
  await lens.getByRole('combobox').fill(LARGE_ID);
  await lens.getByRole('combobox').press('Enter');
  await lens.locator('.span-tree .row').filter({ hasText: 'step 1' }).first().waitFor();
  await settled();
  await frames('scrolling 80,000 spans', lens.locator('.span-tree'), 100);
  await page.keyboard.down('Control');
  await frames('zooming them', lens.locator('.span-tree .ruler'), -3);
  await page.keyboard.up('Control');
}

export async function reportResponsiveness(millionPath: string, report: Report): Promise<void> {
  const vscode = await Workbench.start({ ...watchFiles(), [FILES[1]]: JSON.stringify(largeTrace()) }, REST_MS);
  const { lens, page } = vscode;
  const blocks = async (title: string, work: () => Promise<unknown>) =>
    report(`Longest block of the extension host, ${title}`, msText(await longestBlockMs(vscode, work)));
  try {
    symlinkSync(millionPath, join(vscode.workspace, FILES[0]));
    await reportActivation(vscode, report);
    await blocks('with nothing open', () => setTimeout(3000));

    await vscode.contextMenu(FILES, 'Open with TTFT Lens');
    await lens.getByText(/^[5-9]\d%$/).waitFor();
    report('Cancelling frees', await endingBy(vscode, lens.getByRole('button', { name: 'Cancel' })));
    await vscode.closeEditors();

    await blocks('while opening', async () => {
      await vscode.contextMenu(FILES, 'Open with TTFT Lens');
      await lens.locator('.hypothesis').first().waitFor({ timeout: 120_000 });
    });
    await blocks('in use', () => reportUse(vscode, report));
    report(
      'Closing frees',
      await endingBy(vscode, page.locator('.tab.active').getByRole('button', { name: /^Close/ })),
    );
  } finally {
    await vscode.close();
  }
}
