/** The example in a real Chromium, through a capture. Every expected time is one that the test saw for itself. */
import { requestJson } from '../../src/core/report/json';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { TLSSocket } from 'node:tls';
import { expect, it, onTestFinished } from 'vitest';
import { startExample } from '../../examples/rag-chat/example.mjs';
import { lowerMs, upperMs } from '../../src/core/model/measure';
import { median } from '../../src/core/stats/percentile';
import { startCapture } from '../../src/backend/capture';
import { openSet } from '../../src/backend/open-set';
import { launchBrowser } from '../support/browser';
import { answer, delta, endpoint, STREAM } from '../support/endpoint';
import { listen, scratchPath, selfSigned } from '../support/loopback';

const PLANTED_MS = {
  preflight: 140,
  handshake: 180,
  gateway: 90,
  retrieval: 230,
  model: 400,
  forwarding: 270,
  render: 110,
};
const TOLERANCE_MS = 25;
/** The median turn is judged, so that one pause of a busy machine between two observers does not fail the test. */
const TURNS = 5;

const now = () => performance.timeOrigin + performance.now();

/** Slows the TLS handshake, and notes what passes through it. */
async function slowEdge(url, seen) {
  const [identity, sockets] = [selfSigned(), new Set()];
  const server = createServer({ pauseOnConnect: true, noDelay: true }, async (socket) => {
    const acceptedMs = now();
    sockets.add(socket.on('error', () => {}));
    await sleep(PLANTED_MS.handshake);
    if (socket.destroyed) return;
    const secure = new TLSSocket(socket, { isServer: true, ...identity });
    const inner = connect({ port: Number(new URL(url).port), host: '127.0.0.1', noDelay: true });
    sockets.add(secure).add(inner);
    secure.on(
      'data',
      (bytes) => bytes.includes('POST /api/chat') && Object.assign(seen, { acceptedMs, sentMs: now() }),
    );
    secure
      .on('error', () => {})
      .pipe(inner.on('error', () => {}))
      .pipe(secure);
  });
  return { url: `https://127.0.0.1:${await listen(server)}`, hangUp: () => sockets.forEach((one) => one.destroy()) };
}

/** Runs in the page, ahead of the probe and without it. */
function observePage() {
  const seen = (window.seen = {});
  const note = (name, ms = performance.now()) => (seen[name] ??= performance.timeOrigin + ms);
  addEventListener('keydown', (event) => note('pressedMs', event.timeStamp), true);
  const parse = JSON.parse;
  JSON.parse = (text) => (text.includes('Confidential') && note('receivedMs'), parse(text));
  new MutationObserver(() => {
    if (document.querySelector('.answer')?.textContent.includes('Confidential') && seen.receivedMs) {
      requestAnimationFrame(() => requestAnimationFrame(() => note('paintedMs')));
    }
  }).observe(document, { subtree: true, childList: true });
}

it('gives back a different delay planted in each of the six slices', async () => {
  const seen = {};
  const model = await endpoint(async (response) => {
    seen.askedMs = now();
    response.writeHead(200, STREAM).write(delta({ role: 'assistant' }));
    await sleep(PLANTED_MS.model);
    seen.answeredMs = now();
    answer(response);
  });
  const path = scratchPath('chat.otlp.jsonl');
  const capture = await startCapture({ path, port: 0 });
  const example = await startExample({
    otlpUrl: `http://127.0.0.1:${capture.port}`,
    modelUrl: model.url,
    delaysMs: PLANTED_MS,
  });
  const edge = await slowEdge(example.url, seen);
  const browser = await launchBrowser('--ignore-certificate-errors');
  onTestFinished(() => browser.close().then(example.stop).then(capture.stop));
  const page = await browser.newPage();
  await page.addInitScript(observePage);

  const truths = [];
  for (let turn = 0; turn < TURNS; turn++) {
    await page.goto(edge.url);
    await page.locator('button:enabled').waitFor();
    await page.getByLabel('Question').focus();
    edge.hangUp();
    await sleep(100);
    await page.keyboard.press('Enter');
    // The page's two spans, the gateway's two, and the server's four.
    await expect.poll(() => capture.counts.spans).toBe(8 * (turn + 1));
    const at = { ...seen, ...(await page.evaluate(() => window.seen)) };

    truths.push({
      T1: at.acceptedMs - at.pressedMs,
      T2: at.sentMs - at.acceptedMs,
      T3: at.askedMs - at.sentMs,
      T4: at.answeredMs - at.askedMs,
      T5: at.receivedMs - at.answeredMs,
      T6: at.paintedMs - at.receivedMs,
      perceived: at.paintedMs - at.pressedMs,
    });
  }

  const { requests, problems } = await openSet([path]);
  expect(problems).toEqual([]);
  expect(requests.map(({ scope }) => scope)).toEqual(Array(TURNS).fill('perceived'));
  for (const key of Object.keys(truths[0])) {
    const measures = requests.map(requestJson).map(({ slices, ttft }) => slices[key] ?? ttft);
    const errorsMs = measures.map((one, at) =>
      Math.max(0, lowerMs(one) - truths[at][key], truths[at][key] - upperMs(one)),
    );
    if (process.env.TTFT_LENS_DEBUG) console.log(key, errorsMs, measures[0], truths[0][key]);
    expect(median(errorsMs), key).toBeLessThanOrEqual(TOLERANCE_MS);
    // Only the network lies between the bounds, so they must not be wide enough to hold a planted delay.
    const widthsMs = measures.map((one) => upperMs(one) - lowerMs(one));
    expect(median(widthsMs), key).toBeLessThanOrEqual(key === 'T3' || key === 'T5' ? PLANTED_MS.gateway : 0);
  }
});
