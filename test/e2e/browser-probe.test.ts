/** The built browser probe in a real Chromium, in the cases that a plain turn does not reach. */
import { requestJson } from '../../src/core/report/json';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { ROOT } from '../../scripts/lib/run.mjs';
import { startCapture } from '../../src/backend/capture';
import { openSet } from '../../src/backend/open-set';
import { launchBrowser } from '../support/browser';
import { delta, sse, STREAM } from '../support/endpoint';
import { scratchPath, serve } from '../support/loopback';

const PAGE = `<input autofocus><main></main><script type="module">
  import * as probe from '/probe.js';
  const endpoint = new URLSearchParams(location.search).get('endpoint');
  const ttftFetch = probe.createTtftFetch({ endpoint });
  async function ask(url, init) {
    const reader = (await ttftFetch(url, { method: 'POST', ...init })).body.pipeThrough(new TextDecoderStream()).getReader();
    let body = '';
    for (let read; !(read = await reader.read()).done; body += read.value) {
      if (read.value.includes('Private')) document.querySelector('main').append('Private');
    }
    return body;
  }
  Object.assign(window, { probe, endpoint, ttftFetch, ask });
</script>`;
const [ROLE, TEXT] = [delta({ role: 'assistant' }), delta({ content: 'Private' })];

let browser;
beforeAll(async () => void (browser = await launchBrowser()));
afterAll(() => browser.close());

/** A POST is answered after as many ms as its body says, and names that number in its `Server-Timing`. */
async function site() {
  const posts = [];
  const url = await serve(async (request, response) => {
    const isScript = request.url === '/probe.js';
    if (request.method === 'GET') {
      response.writeHead(200, { 'content-type': isScript ? 'text/javascript' : 'text/html' });
      return response.end(isScript ? readFileSync(join(ROOT, 'dist/probes/browser.js')) : PAGE);
    }
    const post = { headers: request.headers, waitMs: Number((await request.toArray()).join('')), closed: false };
    posts.push(post);
    response.on('close', () => (post.closed = true));
    const headers = {
      'server-timing': `queue;dur=${post.waitMs / 10};desc="Private"`,
      'access-control-allow-origin': '*',
    };
    response.writeHead(200, { ...STREAM, ...headers }).write(ROLE);
    await sleep(post.waitMs, undefined, { ref: false });
    if (request.url.includes('comment')) response.write(': server-timing ttft.model_call;dur=50\n\n');
    response.write(TEXT);
    await sleep(80);
    response.end(sse('[DONE]'));
  });
  return { url, posts };
}

async function open() {
  const path = scratchPath('page.otlp.jsonl');
  const [capture, { url, posts }, page] = [
    await startCapture({ path, port: 0 }),
    await site(),
    await browser.newPage(),
  ];
  onTestFinished(() => page.close().then(capture.stop));
  await page.goto(`${url}/?endpoint=http://127.0.0.1:${capture.port}/v1/traces`);
  await page.waitForFunction('window.ask');
  async function reported(spans) {
    await expect.poll(() => capture.counts.spans).toBe(spans);
    expect(readFileSync(path, 'utf8')).not.toContain('Private');
    return (await openSet([path])).requests;
  }
  return { page, posts, reported };
}

const msOf = (request, part) => request.ledger().find((segment) => segment.part === part)?.ms;

it('passes the reply on unchanged, and reads its header and its comment', async () => {
  const { page, posts, reported } = await open();
  await page.keyboard.press('Enter');
  const body = await page.evaluate(() => ask('/comment?q=Private', { body: '100', headers: { 'x-mine': '1' } }));
  expect(body).toBe(`${ROLE}: server-timing ttft.model_call;dur=50\n\n${TEXT}${sse('[DONE]')}`);
  const [request] = await reported(2);
  expect(posts[0].headers).toMatchObject({ 'x-mine': '1', traceparent: expect.stringContaining(request.traceId) });
  expect([msOf(request, 'gateway-queue'), request.metric('modelCall').ms]).toEqual([10, 50]);
  expect(request.metric('client').ms).toBeGreaterThanOrEqual(99);
  expect(request.metric(request.scope).ms).toBeGreaterThan(request.metric('client').ms);
});

it('keeps apart turns that start together at one address', async () => {
  const { page, posts, reported } = await open();
  await page.evaluate(() => Promise.all(['900', '100', '500'].map((body) => ask('/chat', { body }))));
  for (const request of await reported(3)) {
    const { waitMs } = posts.find(({ headers }) => headers.traceparent.includes(request.traceId));
    expect(msOf(request, 'gateway-queue')).toBe(waitMs / 10);
    expect(request.metric(request.scope).ms).toBeGreaterThanOrEqual(waitMs - 1);
  }
});

it('takes no Enter of an IME for a trigger, and then claims no perceived wait', async () => {
  const { page, reported } = await open();
  const devTools = await page.context().newCDPSession(page);
  await page.locator('input').focus();
  await devTools.send('Input.imeSetComposition', { text: 'shou', selectionStart: 4, selectionEnd: 4 });
  await page.keyboard.press('Enter');
  await page.evaluate(() => ask('/chat', { body: '0' }));
  expect((await reported(1))[0].scope).toBe('client');
});

it('leaves T2 unknown without Timing-Allow-Origin, and sends another origin no traceparent', async () => {
  const [{ page, reported }, other] = [await open(), await site()];
  await page.evaluate((url) => ask(url, { body: '50' }), `${other.url}/chat`);
  const [request] = await reported(1);
  const [{ slices }, { connection }] = [requestJson(request), request];
  expect([slices.T2.ms, connection, other.posts[0].headers.traceparent]).toEqual([null, null, undefined]);
});

it.each([
  [
    'the tab is hidden',
    () => (Object.defineProperty(document, 'hidden', { value: true }), ask('/chat', { body: '0' })),
  ],
  [
    'only a spinner changes',
    async () => {
      setInterval(() => document.querySelector('main').append('Working…'), 10);
      await (await ttftFetch('/chat', { method: 'POST', body: '0' })).text();
    },
  ],
])('leaves the paint unknown if %s', async (_, turn) => {
  const { page, reported } = await open();
  await page.keyboard.press('Enter');
  await page.evaluate(turn);
  expect(requestJson((await reported(2))[0]).ttft).toMatchObject({ scope: 'perceived', basis: 'bounded', maxMs: null });
});

it.each([
  ['an abort', (page) => page.evaluate(() => stop.abort('Private'))],
  ['a cancelled reader', (page) => page.evaluate(() => reply.body.cancel())],
  ['leaving the page', (page) => page.goto('about:blank')],
])('reports %s as cancelled, and the server sees it', async (_, leave) => {
  const { page, posts, reported } = await open();
  await page.evaluate(async () => {
    window.stop = new AbortController();
    window.reply = await ttftFetch('/v1/chat/completions', { method: 'POST', body: '60000', signal: stop.signal });
  });
  await leave(page);
  expect(requestJson((await reported(1))[0])).toMatchObject({ status: 'cancelled', ttft: { ms: null } });
  await expect.poll(() => posts[0].closed).toBe(true);
});

it('records a turn that is marked by hand', async () => {
  const { page, reported } = await open();
  await page.evaluate(async () => {
    const tracker = new probe.FullChainTTFTTracker({ endpoint });
    tracker.markPromptTriggered();
    await new Promise((resolve) => setTimeout(resolve, 60));
    const response = await fetch('/chat', {
      method: 'POST',
      body: '100',
      headers: tracker.markFetchInitiated('/chat'),
    });
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      if (!text.includes('Private')) continue;
      tracker.markFirstChunkReceived();
      tracker.recordFirstPaintAndFinalize();
    }
  });
  const [request] = await reported(2);
  expect(request.slice('T1').ms).toBeGreaterThanOrEqual(59);
  expect([request.slice('T2').ms, request.slice('T6').ms]).not.toContain(null);
  expect(msOf(request, 'gateway-queue')).toBe(10);
});
