/** The editor, the reports and the assistants draw from the same views, and so cannot disagree. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { answerLine, CHAT, traceIdOf, traceLine } from '../../support/traces';
import { backendWith } from './support';

const ALL = { set: 'main', filter: '', selection: null, bundle: {} };
const lines = (count: number, lineOf: (number: number) => string) =>
  Array.from({ length: count }, (_, number) => lineOf(number)).join('');

async function htmlOf(content: string) {
  const { call, folder } = await backendWith(content);
  const path = join(folder, 'report.html');
  await call('writeReport', { ...ALL, format: 'html', waterfallIds: [], path, target: path });
  return readFileSync(path, 'utf8');
}

const chat = (fromMs: number, firstMs: number, attributes = {}) => ({
  name: 'chat small',
  ms: [fromMs, firstMs + 2000] as [number, number],
  attributes: { ...CHAT, ...attributes },
  events: { 'ttft.first_content.received': firstMs },
});

const answer = (number: number, firstMs: number, spans, attributes = {}) =>
  traceLine(number, [
    { name: 'POST /answer', ms: [0, firstMs + 2000], attributes, events: { 'ttft.first_content.forwarded': firstMs } },
    ...spans,
  ]);

describe('every front end', () => {
  it("takes the slowest request at the set's scope", async () => {
    // Most are lone model calls. The one with an application around it waits 5.1 s, but only 100 ms in its call.
    const calls = lines(3, (number) =>
      traceLine(number, [chat(0, 300 + 100 * number)]).replace('"kind":2', '"kind":3'),
    );
    const { ask, call } = await backendWith(calls + answer(3, 5100, [chat(5000, 5100)]));
    const evidence = await call('evidence', { subject: { kind: 'slowest', ...ALL }, withRequest: false });
    expect((await ask('counts', { requestId: null })).requestId).toBe(traceIdOf(2));
    expect(JSON.parse(evidence).request.id).toBe(traceIdOf(2));
  });

  it('names the steps in a bar, each with its own time', async () => {
    const steps = [
      { name: 'embed', ms: [0, 246] },
      { name: 'search', ms: [246, 605] },
    ];
    const html = await htmlOf(answer(0, 905, [...steps, chat(605, 905)]));
    // Once in the mean bar, and once in the waterfall.
    const pieces = ['embed · 246 ms', 'search · 359 ms'];
    expect(html.match(/\w+ · \d+ ms(?="><b>(embed|search))/g)).toEqual([...pieces, ...pieces]);
  });

  it.each([
    [9, false],
    [10, true],
  ])('with %i requests draws the slowest tenth: %s', async (count, isDrawn) => {
    const { ask, call } = await backendWith(lines(count, (number) => answerLine(number, 100 + number)));
    expect((await ask('overview')).cohorts.some(({ cohort }) => cohort === 'slow')).toBe(isDrawn);
    expect((await call('markdown', { kind: 'subset', ...ALL })).includes('Slowest 10%')).toBe(isDrawn);
  });

  it('thins dots without losing an outlier', async () => {
    const html = await htmlOf(lines(3100, (number) => answer(number, number === 1 ? 9000 : 400, [chat(0, 400)])));
    const [, path] = /class="dots"[^>]* d="([^"]*)"/.exec(html);
    const heights = path.match(/[\d.]+(?=h0)/g);
    expect(heights.length).toBeLessThan(300);
    expect(new Set(heights).size).toBe(2);
  });

  it('marks a stall only where the diagnosis would see one', async () => {
    // Five gaps of 10 ms and four of 300: the longest is 30 times the median, but under 3 times the mean of the others.
    const bursts = [0, 10, 310, 320, 620, 630, 930, 940, 1240, 1250];
    const stalled = [0, 10, 20, 30, 630, 640];
    const line = (number, offsets) =>
      answer(number, 100, [chat(0, 100, { 'ttft.chunk_offsets_ms': offsets.map((ms) => 100 + ms) })]);
    const { ask } = await backendWith(line(0, bursts) + line(1, stalled));
    const stallsOf = async (number) => (await ask('requestStream', { id: traceIdOf(number) })).lines[0].stallsMs;
    expect([await stallsOf(0), await stallsOf(1)]).toEqual([[], [[30, 630]]]);
  });

  it('holds a request against those of its own model', async () => {
    const line = (number) => {
      const [model, searchMs] = number < 6 ? ['large', 900] : ['small', 100];
      const call = chat(searchMs, searchMs + 300, { 'gen_ai.request.model': model });
      return answer(number, searchMs + 300, [{ name: 'search', ms: [0, searchMs] }, call]);
    };
    const { rows } = await (await backendWith(lines(20, line))).ask('waterfallRows', { id: traceIdOf(0) });
    expect(rows[1]).toMatchObject({ label: 'search', usualMs: 900, isUnusual: false });
  });
});
