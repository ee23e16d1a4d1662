import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { answerLine, CHAT, dayWithSpike, LONG_PROMPT, traceIdOf, traceLine, twoCalls } from '../../support/traces';
import { english } from '../../../src/core/text/message';
import { round, tool } from '../../core/requests/shapes';
import { otlp, server, span, TRACE_ID } from '../../core/traces';
import { backendWith } from './support';

const id = traceIdOf(0);
const outline = ({ rows }) =>
  rows.map((row) => `${' '.repeat(row.depth)}${row.label}${row.repeats > 1 ? ` ×${row.repeats}` : ''}`);

/** `count` lookups of 1 ms one after another, an audit that nothing waits for, and the model call. */
const manyLookups = (count: number, failedAt = -1) =>
  traceLine(0, [
    { name: 'POST /answer', ms: [0, count + 500] },
    ...Array.from({ length: count }, (_, at) => ({ name: 'lookup', ms: [at, at + 1], failed: at === failedAt })),
    { name: 'audit', ms: [count + 1, count + 450] },
    {
      name: 'chat small',
      ms: [count, count + 500],
      attributes: CHAT,
      events: { 'ttft.first_content.received': count + 300 },
    },
  ]);

describe('a waterfall', () => {
  it('folds repeated siblings, and opens them when asked', async () => {
    const { ask } = await backendWith(manyLookups(6));
    const folded = await ask('waterfallRows', { id, criticalOnly: true });
    expect(outline(folded)).toEqual(['POST /answer', ' lookup ×6', ' chat small']);
    expect(folded.rows[1]).toMatchObject({ startMs: 0, durationMs: 6, criticalMs: 6 });
    expect((await ask('waterfallRows', { id, unfolded: [1] })).total).toBe(9);
  });

  it('never folds a failure away', async () => {
    const rows = await (await backendWith(manyLookups(10, 4))).ask('waterfallRows', { id, criticalOnly: true });
    expect(outline(rows).slice(1, 4)).toEqual([' lookup ×4', ' lookup', ' lookup ×5']);
  });

  it('collapses, and searches inside what is collapsed', async () => {
    const { ask } = await backendWith(twoCalls());
    expect(outline(await ask('waterfallRows', { id, collapsed: [1] }))).toEqual([
      'POST /answer',
      ' draft',
      ' review',
      '  chat small',
    ]);
    expect(outline(await ask('waterfallRows', { id, collapsed: [0], search: 'REV' }))).toEqual([
      'POST /answer',
      ' review',
    ]);
  });

  it('sets each span against its usual time', async () => {
    const { rows } = await (await backendWith(dayWithSpike())).ask('waterfallRows', { id: traceIdOf(60) });
    expect(rows[1]).toMatchObject({ label: 'retrieve_documents', durationMs: 2100, usualMs: 100, isUnusual: true });
  });

  it('does not call out a model call that is long only after its first content', async () => {
    const longAnswer = traceLine(200, [
      { name: 'POST /answer', ms: [0, 9000], events: { 'ttft.first_content.forwarded': 400 } },
      { name: 'chat small', ms: [100, 9000], attributes: CHAT, events: { 'ttft.first_content.received': 400 } },
    ]);
    const { rows } = await (
      await backendWith(dayWithSpike() + longAnswer)
    ).ask('waterfallRows', { id: traceIdOf(200) });
    expect(rows[1]).toMatchObject({ durationMs: 8900, usualMs: 500, isUnusual: false });
  });
});

describe('replies', () => {
  it('stay small for a trace of 20,000 spans', async () => {
    const { ask, received } = await backendWith(manyLookups(20_000));
    for (const name of ['overview', 'requests', 'waterfall', 'waterfallRows', 'callTree']) await ask(name, { id });
    expect((await ask('waterfallRows', { id, unfolded: [1], from: 15_000 })).total).toBe(20_003);
    expect(Math.max(...received.map(({ length }) => length))).toBeLessThan(60_000);
  });

  it("hold a finding's number of requests, not their list", async () => {
    const sizeFor = async (count) => {
      const lines = Array.from({ length: count }, (_, number) => answerLine(number, number % 10 ? 100 : 2100));
      return JSON.stringify(await (await backendWith(lines.join(''))).ask('diagnosis', { kind: 'subset' })).length;
    };
    expect(await sizeFor(2000)).toBeLessThan(1.5 * (await sizeFor(200)));
  });
});

describe('private values', () => {
  it('leave the backend only when one is revealed', async () => {
    const { ask, received } = await backendWith(answerLine(0, 100));
    for (const name of ['overview', 'requests', 'waterfall', 'waterfallRows', 'callTree', 'sources', 'columns'])
      await ask(name, { id });
    await ask('completions', { text: 'http.request.header.authorization = ' });
    const details = await Promise.all([0, 1, 2].map((index) => ask('spanDetails', { id, index })));
    expect(received.join()).not.toContain('CANARY');

    const { items } = details[2].fields;
    expect(items.find(({ key }) => key === 'gen_ai.request.model').value).toBe('small');
    const position = items.findIndex(({ key }) => key === 'gen_ai.input.messages');
    expect(await ask('reveal', { id, index: 2, owner: 'span', position })).toEqual({ text: LONG_PROMPT, cut: false });
  });

  it("include an event's name, where that is a sentence", async () => {
    const name = 'The user asked: is CANARY my password?';
    const { ask, received } = await backendWith(
      traceLine(0, [{ name: 'POST /answer', ms: [0, 9], events: { [name]: 1 } }]),
    );
    await ask('waterfallRows', { id });
    expect((await ask('spanDetails', { id, index: 0 })).events.items[0].canBeFirstContent).toBe(false);
    expect(received.join()).not.toContain('CANARY');
    expect((await ask('reveal', { id, index: 0, owner: 0, position: 0 })).text).toBe(name);
  });
});

describe('corrections', () => {
  async function correct({ call, open, folder }, correction) {
    const change = await call('changeFor', { set: 'main', id, ...correction });
    const path = await call('changeConfig', { set: 'main', folder, change });
    await open();
    return JSON.parse(readFileSync(path, 'utf8'));
  }

  it('name the answering call by the span above it that tells it apart, and then its first content', async () => {
    const backend = await backendWith(twoCalls());
    const saved = await correct(backend, { kind: 'answering-call', index: 2 });
    expect(saved.answeringCalls).toEqual([{ route: '/answer', span: 'draft' }]);
    await correct(backend, { kind: 'first-content-event', index: 2, event: 0 });
    expect(await backend.ask('waterfall', { id })).toMatchObject({ answeringRule: 'setting', ttft: { minMs: 150 } });
  });

  it('replace an earlier choice for the same route', async () => {
    const backend = await backendWith(twoCalls());
    await correct(backend, { kind: 'answering-call', index: 2 });
    const saved = await correct(backend, { kind: 'answering-call', index: 4 });
    expect(saved.answeringCalls).toEqual([{ route: '/answer', span: 'review' }]);
  });

  it('are listed, and one that is undone gives back the choice that it replaced', async () => {
    const backend = await backendWith(twoCalls());
    const { call, ask, open, folder } = backend;
    const before = await correct(backend, { kind: 'answering-call', index: 2 });
    const change = await call('changeFor', { set: 'main', id, kind: 'answering-call', index: 4 });
    await call('changeConfig', { set: 'main', folder, change });
    const path = await call('changeConfig', {
      set: 'main',
      folder,
      change: { add: change.remove, remove: change.add },
    });
    expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual(before);

    await open();
    const [{ entry, text }] = await ask('corrections');
    expect(english(text)).toBe('The answering call is draft · /answer');
    await call('changeConfig', { set: 'main', folder, change: { add: [], remove: [entry] } });
    expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual({ version: 1, answeringCalls: [] });
  });

  const agentWith = (attributesOf) =>
    otlp(
      server('POST /agent', 0, 9000, {}, [
        ...[0, 1, 2].map((at) =>
          round(3000 * at, 3000 * at + 1000, {
            chunkMs: 3000 * at + 400,
            asks: at < 2,
            recorded: false,
            attributes: attributesOf(at),
          }),
        ),
        tool('search', 1000, 3000),
        tool('fetch', 4000, 6000),
      ]),
    );

  it.each([
    ['its place', () => ({}), 2, { position: 2 }, 3400],
    ['being the last', () => ({}), 3, { position: -1 }, 6400],
    [
      'an attribute',
      (at) => ({ 'gen_ai.agent.name': 'abc'[at] }),
      2,
      { attribute: 'gen_ai.agent.name', value: 'b' },
      3400,
    ],
  ])("tell one of an agent's like-named calls by %s", async (_, attributesOf, position, setting, minMs) => {
    const backend = await backendWith(agentWith(attributesOf));
    const { rows } = await backend.ask('waterfallRows', { id: TRACE_ID });
    const { index } = rows.find(({ callPosition }) => callPosition === position);
    expect((await backend.ask('spanDetails', { id: TRACE_ID, index })).corrections).toEqual(['answering-call']);
    const saved = await correct(backend, { kind: 'answering-call', id: TRACE_ID, index });
    expect(saved.answeringCalls).toEqual([{ route: '/agent', ...setting }]);
    expect(await backend.ask('waterfall', { id: TRACE_ID })).toMatchObject({
      answeringRule: 'setting',
      ttft: { minMs },
    });
  });

  it('make spans that no producer knows model calls, and turns', async () => {
    const exchange = (startMs) =>
      span('exchange', startMs, startMs + 900, {}, [span('ponder', startMs + 100, startMs + 900)]);
    const backend = await backendWith(otlp(span('visit', 0, 9000, {}, [exchange(1000), exchange(5000)])));
    await correct(backend, { kind: 'model-call', id: TRACE_ID, index: 2 });
    const saved = await correct(backend, { kind: 'turn', id: TRACE_ID, index: 1 });
    expect(saved.names.spans).toEqual({ ponder: 'model-call', exchange: 'turn' });
    const turn = { llm: true, ttft: { minMs: 100, maxMs: 900 } };
    expect((await backend.ask('requests')).rows).toMatchObject([turn, turn]);

    const remove = (await backend.ask('corrections')).map(({ entry }) => entry);
    const path = await backend.call('changeConfig', {
      set: 'main',
      folder: backend.folder,
      change: { add: [], remove },
    });
    expect(JSON.parse(readFileSync(path, 'utf8')).names.spans).toEqual({});
  });

  it('make a plain HAR entry an answer', async () => {
    const entry = {
      startedDateTime: '2026-01-12T09:00:00Z',
      time: 700,
      request: { method: 'POST', url: 'https://example.test/api/ask?key=CANARY', headers: [] },
      response: { status: 200, headers: [], content: { mimeType: 'application/json' } },
      timings: { send: 0, wait: 690, receive: 10 },
    };
    const backend = await backendWith(JSON.stringify({ log: { version: '1.2', entries: [entry] } }));
    const [before] = (await backend.ask('requests')).rows;
    expect(before.llm).toBe(false);
    expect((await correct(backend, { kind: 'answer-route', id: before.id, index: 0 })).answerRoutes).toEqual([
      '/api/ask',
    ]);
    expect((await backend.ask('requests')).rows[0].llm).toBe(true);
  });
});
