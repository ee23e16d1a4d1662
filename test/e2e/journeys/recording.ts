import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { answer, endpoint } from '../../support/endpoint';
import { listen, serve } from '../../support/loopback';
import { write } from '../../support/profile';
import { answerLine } from '../../support/traces';
import { textOf, vscode } from '../vscode';

const notice = (text: string | RegExp) => vscode.page.locator('.notifications-toasts').getByText(text).first();
const statusItem = () => vscode.page.locator('.statusbar').getByRole('button', { name: /Capturing/ });

async function type(prompt: string, text: string) {
  await vscode.page.locator('.quick-input-widget').getByText(prompt).first().waitFor();
  await vscode.input.fill(text);
  await vscode.page.keyboard.press('Enter');
}

async function startCapture(port: number, name: string) {
  write(
    join(vscode.workspace, '.vscode', 'settings.json'),
    JSON.stringify({ 'ttftLens.capture.port': port, 'ttftLens.capture.grpcPort': 0 }),
  );
  // Nothing on the screen says that VS Code has read its settings again.
  await sleep(3000);
  await vscode.command('TTFT Lens: Start Capture');
  await vscode.enterPath(name);
}

describe('recording', () => {
  it('Start Capture opens the file when spans arrive, follows it, and stops from the status bar', async () => {
    await startCapture(0, 'live.otlp.jsonl');
    const [address] = /http:\/\/localhost:\d+/.exec(await notice('Send OTLP/HTTP to').innerText());
    expect(await notice('Send OTLP/HTTP to').innerText()).toMatch(/gRPC to port \d+/);
    const send = (body) => fetch(`${address}/v1/traces`, { method: 'POST', body });
    await send(answerLine(0, 100));
    await textOf('h1').toContain('400 ms');
    await send(answerLine(1, 300));
    await textOf('.subline').toContain('2 requests');
    await statusItem().click();
    await statusItem().waitFor({ state: 'hidden' });
    await expect.poll(() => send('{}').catch(() => 'refused')).toBe('refused');
  });

  it('Start Capture asks what to do with a file that has data, and offers to resume after a reload', async () => {
    const path = join(vscode.workspace, 'again.otlp.jsonl');
    write(path, `${answerLine(5, 900)}\n`);
    await vscode.command('Notifications: Clear All Notifications');
    await vscode.command('TTFT Lens: Start Capture');
    await vscode.enterPath('again.otlp.jsonl');
    await vscode.page.getByRole('dialog').getByRole('button', { name: 'Replace It' }).click();
    const [address] = /http:\/\/localhost:\d+/.exec(await notice('Send OTLP/HTTP to').innerText());
    await fetch(`${address}/v1/traces`, { method: 'POST', body: answerLine(0, 100) });
    await textOf('h1').toContain('400 ms');
    expect(readFileSync(path, 'utf8').trim().split('\n')).toHaveLength(1);

    await vscode.reload();
    await notice('ended when the window was closed or reloaded').waitFor();
    await vscode.page.locator('.notifications-toasts').getByRole('button', { name: 'Resume' }).click();
    await statusItem().click();
    await statusItem().waitFor({ state: 'hidden' });
  });

  it('Start Capture saves the metrics of the pages in its setting, and warns of one that fails', async () => {
    const engine = await serve(({ url }, reply) =>
      url === '/metrics' ? reply.end('vllm:num_requests_waiting 3\n') : reply.writeHead(404).end(),
    );
    await vscode.command('Notifications: Clear All Notifications');
    // A workspace may not name addresses. A server keeps the machine's settings apart from the user's.
    const path = join(vscode.workspace, '..', 'user', process.env.TTFT_VSCODE ? 'User' : 'Machine', 'settings.json');
    const settings = existsSync(path) ? readFileSync(path, 'utf8') : '{}';
    onTestFinished(() => write(path, settings));
    const pages = [`${engine}/metrics`, `${engine}/missing`];
    write(path, JSON.stringify({ ...JSON.parse(settings), 'ttftLens.capture.scrape': pages }));
    await startCapture(0, 'scraped.otlp.jsonl');
    await notice(/404/).waitFor();
    const saved = () => readFileSync(join(vscode.workspace, 'scraped.otlp.jsonl'), 'utf8');
    await expect.poll(saved).toContain('vllm:num_requests_waiting');
    await vscode.command('Notifications: Clear All Notifications');
    await statusItem().click();
    await statusItem().waitFor({ state: 'hidden' });
  });

  it('Start Capture says that a port is busy', async () => {
    const port = await listen(createServer());
    await startCapture(port, 'busy.otlp.jsonl');
    await notice(`Port ${port} is in use`).waitFor();
    await vscode.command('Notifications: Clear All Notifications');
  });

  it('Measure an Endpoint asks before it sends, and opens the comparison', async () => {
    const { url, seen } = await endpoint((response, { body }) =>
      sleep(body.model === 'large' ? 200 : 0).then(() => answer(response)),
    );
    await vscode.command('TTFT Lens: Measure an Endpoint');
    await type('The address of', url);
    await type("The model's name", 'small');
    await vscode.pick('Vary');
    await vscode.pick('Another model');
    await type("The other model's name", 'large');
    await vscode.pick('Continue');
    await vscode.pick('Enter a key');
    await type('The key for', 'my-own-key');
    const dialog = vscode.page.getByRole('dialog');
    await expect.poll(() => dialog.innerText()).toMatch(/Send 42 requests\?.*small at http:.*large at http:/s);
    expect(seen).toEqual([]);
    await dialog.getByRole('button', { name: 'Send' }).click();
    await textOf('h1').toContain('Regressed');
    expect(seen.map(({ headers }) => headers.authorization)).toEqual(Array(42).fill('Bearer my-own-key'));
    const name = readdirSync(vscode.workspace).find((one) => one.startsWith('measure-'));
    expect(readFileSync(join(vscode.workspace, name), 'utf8')).not.toContain('my-own-key');
  });

  it('Cancel ends a measurement, and opens what it has', async () => {
    // The warm-up and three more are answered. The next is left waiting.
    const { url, seen } = await endpoint((response, { number }) => number < 4 && answer(response));
    await vscode.command('TTFT Lens: Measure an Endpoint');
    // Only a first measurement starts by asking for the address.
    const hasForm = (
      await vscode.choice('Continue').or(vscode.page.getByText('The address of')).first().innerText()
    ).includes('Continue');
    if (hasForm) await vscode.pick(/^Address/);
    await type('The address of', url);
    if (!hasForm) await type("The model's name", 'small');
    await vscode.pick('Vary');
    await vscode.page.getByPlaceholder('What should differ').waitFor();
    await vscode.pick('Nothing');
    await vscode.pick('Continue');
    await vscode.pick('Send no key');
    await vscode.page.getByRole('dialog').getByRole('button', { name: 'Send' }).click();
    await expect.poll(() => seen.length).toBe(5);
    await notice('4 of 21 done, 0 failed').waitFor();

    await vscode.page.locator('.notifications-toasts').getByRole('button', { name: 'Cancel' }).click();
    await vscode.tab('Requests');
    await textOf('.request-table h2').toBe('REQUESTS · 4');
    expect(await vscode.lens.getByRole('img', { name: 'Cancelled' }).count()).toBe(1);
    expect(seen).toHaveLength(5);
    expect(seen[4].socket.destroyed).toBe(true);
  });
});
