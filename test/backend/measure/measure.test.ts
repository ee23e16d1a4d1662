import { english } from '../../../src/core/text/message';
import { requestJson } from '../../../src/core/report/json';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { bodyOf, headersOf } from '../../../src/core/measure/apis';
import { planOf } from '../../../src/core/measure/plan';
import { scheduleOf } from '../../../src/core/measure/schedule';
import { failuresText } from '../../../src/core/measure/tally';
import { measure } from '../../../src/backend/measure';
import { openSet } from '../../../src/backend/open-set';
import { answer, delta, endpoint, sse, STREAM } from '../../support/endpoint';
import { scratchPath } from '../../support/loopback';

const KEY = 'test-key-0123';

async function run(url, settings = {}, options = {}) {
  const path = scratchPath('run.otlp.jsonl');
  const plan = planOf({ url, model: 'small', requests: 1, warmUp: 0, ...settings });
  const tally = await measure(plan, { path, keys: [KEY, KEY], ...options });
  return { tally, text: readFileSync(path, 'utf8'), requests: (await openSet([path])).requests };
}

const promptOf = ({ body }) => body.messages[0].content;

describe('one request', () => {
  it('is timed to the first text, not to the headers, the role or the reasoning', async () => {
    let heldMs;
    const { url } = await endpoint(async (response) => {
      const startMs = performance.now();
      response.writeHead(200, STREAM).write(`: keep-alive\n\n${delta({ role: 'assistant', content: '' })}`);
      await sleep(40);
      response.write(delta({ reasoning_content: 'hm' }));
      await sleep(60);
      heldMs = performance.now() - startMs;
      answer(response);
    });
    const [{ ttft, metrics, slices, status }] = (await run(url)).requests.map(requestJson);
    expect([ttft.scope, ttft.basis === 'bounded', status]).toEqual(['client', false, 'ok']);
    expect(ttft.ms).toBeGreaterThanOrEqual(heldMs);
    expect(metrics.firstOutput.ms).toBeLessThan(ttft.ms);
    expect(slices.T2.ms).toBeGreaterThan(0);
  });

  it("keeps usage and the server's timings, and no prompt, answer, key or query", async () => {
    const usage = {
      prompt_tokens: 31,
      completion_tokens: 2,
      prompt_tokens_details: { cached_tokens: 7 },
      queue_time: 0.01,
      prompt_time: 0.02,
    };
    const { url, seen } = await endpoint((response) => sleep(40).then(() => answer(response, { usage })));
    const { requests, text } = await run(`${url}/v1?token=hidden`, { maxTokens: 9 });
    expect(seen[0]).toMatchObject({
      path: '/v1/chat/completions?token=hidden',
      headers: { authorization: `Bearer ${KEY}`, traceparent: expect.stringContaining(requests[0].traceId) },
      body: { model: 'small', stream: true, max_tokens: 9, stream_options: { include_usage: true } },
    });
    expect(requests[0]).toMatchObject({ inputTokens: 31, outputTokens: 2, labels: { model: 'small' } });
    expect(requests[0].call).toMatchObject({ cachedInputTokens: 7, maxOutputTokens: 9 });
    const msOf = (name) => requests[0].ledger().find(({ part }) => part === name).ms;
    expect([msOf('engine-queue'), msOf('prefill')]).toEqual([10, 20]);
    expect(text).not.toMatch(/Confidential|refrigerator|hidden|test-key/);
  });

  it("speaks Anthropic's API, whose input count leaves out the cache", async () => {
    const { url, seen } = await endpoint((response) => {
      const events = [
        { type: 'message_start', message: { usage: { input_tokens: 5, cache_read_input_tokens: 100 } } },
        { type: 'ping' },
        { type: 'content_block_delta', delta: { type: 'text_delta', text: 'Hi' } },
        { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 3 } },
        { type: 'message_stop' },
      ];
      response.writeHead(200, STREAM).end(events.map((event) => `event: ${event.type}\n${sse(event)}`).join(''));
    });
    const { requests } = await run(url, { api: 'anthropic', vary: 'cache', inputLength: 10 });
    expect(seen[0]).toMatchObject({
      path: '/v1/messages',
      headers: { 'x-api-key': KEY, 'anthropic-version': '2023-06-01' },
    });
    expect(seen.map(({ body }) => body.system[0].cache_control)).toEqual([{ type: 'ephemeral' }, undefined]);
    expect(requests[0]).toMatchObject({ status: 'ok', signal: 'content', inputTokens: 105, outputTokens: 3 });
  });
});

describe('failures', () => {
  it('are each recorded once, and never retried', async () => {
    const replies = [
      (response) => answer(response),
      (response) => response.socket.destroy(),
      (response) => response.writeHead(429).end('{}'),
      (response) => response.writeHead(200, STREAM).end(delta({ content: 'cut' })),
      (response) => response.writeHead(200, STREAM).write(delta({ content: 'cut' }), () => response.socket.destroy()),
      (response) => response.writeHead(200, STREAM).end(sse({ error: { message: 'overloaded' } }) + sse('[DONE]')),
      (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<html>'),
      () => {},
    ];
    const { url, seen } = await endpoint((response, { number }) => replies[number](response));
    const { tally, requests } = await run(url, { requests: replies.length, timeoutMs: 2000 });
    expect(seen).toHaveLength(replies.length);
    expect(tally.failures).toEqual({ ECONNRESET: 1, 429: 1, broken_stream: 3, stream_error: 1, timeout: 1 });
    expect(requests.map(({ status }) => status)).toEqual(['ok', ...Array(7).fill('error')]);
  });

  it('include replies with no text, which are told from those that only reasoned', async () => {
    const deltas = [
      { content: 'text' },
      { reasoning_content: 'hm' },
      { reasoning_content: 'hm' },
      { role: 'assistant' },
    ];
    const { url } = await endpoint((response, { number }) =>
      response.writeHead(200, STREAM).end(delta(deltas[number]) + sse('[DONE]')),
    );
    const { tally } = await run(url, { requests: deltas.length });
    expect(english(failuresText(tally))).toMatch(
      /^2 of 4 replies held only reasoning.*--max-tokens.* 1 of 4 replies held no text/,
    );
  });

  it('quote an error inside a stream on the screen, without the key, and not in the file', async () => {
    const event = sse({ type: 'error', error: { type: 'overloaded_error', message: `Overloaded for ${KEY}` } });
    const { url } = await endpoint((response) => response.writeHead(200, STREAM).end(`event: error\n${event}`));
    const { tally, text } = await run(url, { api: 'anthropic' });
    expect(english(failuresText(tally))).toMatch(/1 × stream_error.*Overloaded for •••$/);
    expect(text).not.toContain('Overloaded');
  });

  it('do not follow a redirect, so the key reaches one address', async () => {
    const elsewhere = await endpoint();
    const { url } = await endpoint((response) => response.writeHead(307, { location: elsewhere.url }).end());
    expect((await run(url)).tally.failures).toEqual({ 307: 1 });
    expect(elsewhere.seen).toEqual([]);
  });

  it('stop the run at a warm-up that cannot succeed, without repeating the key or leaving a file', async () => {
    const { url, seen } = await endpoint((response) =>
      response.writeHead(401).end(JSON.stringify({ error: { message: `Wrong: ${KEY}` } })),
    );
    const path = scratchPath('run.otlp.jsonl');
    await expect(measure(planOf({ url, model: 'm' }), { path, keys: [KEY] })).rejects.toThrow(
      /status 401: Wrong: •••$/,
    );
    expect([seen.length, existsSync(path)]).toEqual([1, false]);
  });

  it('leave an existing file as it is, and send nothing', async () => {
    const { url, seen } = await endpoint();
    const path = scratchPath('run.otlp.jsonl');
    writeFileSync(path, 'mine');
    await expect(measure(planOf({ url, model: 'm' }), { path, keys: [] })).rejects.toThrow(/exists already/);
    expect([seen.length, readFileSync(path, 'utf8')]).toEqual([0, 'mine']);
  });
});

describe('--vary', () => {
  it('gives an order that the seed fixes, with the baseline first and both arms in each pair', () => {
    const orderOf = (seed) =>
      scheduleOf(planOf({ url: 'http://localhost', model: 'm', vary: 'connection', seed }))
        .flatMap(({ trials }) => trials.map(({ arm }) => arm.name[0]))
        .join('');
    expect(orderOf(1)).toMatch(/^wc(wc|cw){19}$/);
    expect(orderOf(1)).toBe(orderOf(1));
    expect(orderOf(1)).not.toBe(orderOf(2));
  });

  it.each([
    ['model=b,c', 'model', ['a', 'b', 'c']],
    [['model=b', 'model=c, d'], 'model', ['a', 'b', 'c', 'd']],
    ['model=b,a,c', 'model', ['a', 'b', 'c']],
    ['model=a', 'model', ['a', 'a']],
    ['concurrency=1,2,8', 'concurrency', [1, 2, 8]],
    [['input-length=10', 'input-length=20,30'], 'inputLength', [10, 20, 30]],
    [['prompts=q,1.txt', 'prompts=r.txt'], 'prompts', ['p.txt', 'q,1.txt', 'r.txt']],
  ])('gives %j an arm for each value', (vary, field, values) => {
    const { arms } = planOf({ url: 'http://localhost', model: 'a', prompts: 'p.txt', vary });
    expect(arms.map((arm) => arm[field])).toEqual(values);
    expect(new Set(arms.map(({ name }) => name)).size).toBe(values.length);
  });

  it('splits addresses only where another begins', () => {
    const { arms } = planOf({
      url: 'http://localhost',
      model: 'a',
      vary: 'url=http://localhost:1/a,b,http://localhost:2',
    });
    expect(arms.map(({ url }) => new URL(url).port)).toEqual(['', '1', '2']);
  });

  it('runs three arms in every order', () => {
    const [{ trials }] = scheduleOf(planOf({ url: 'http://localhost', model: 'a', vary: 'model=b,c', requests: 60 }));
    const rounds = trials
      .map(({ arm }) => arm.model)
      .join('')
      .match(/.../g);
    expect([...new Set(rounds)].sort()).toEqual(['abc', 'acb', 'bac', 'bca', 'cab', 'cba']);
  });

  it('connection: reuses one connection, or opens one for each request', async () => {
    const { url, seen } = await endpoint();
    const { requests } = await run(url, { vary: 'connection', requests: 4, warmUp: 1 });
    expect(new Set(seen.map(({ socket }) => socket)).size).toBe(1 + 5);
    expect(requests).toHaveLength(8);
    for (const { labels } of requests)
      expect(labels.connection).toBe(labels['experiment.arm'] === 'warm' ? 'reused' : 'new');
  });

  it('concurrency: never lets one arm load the other', async () => {
    const { url, seen } = await endpoint((response) => sleep(50).then(() => answer(response)));
    const { requests } = await run(url, { vary: 'concurrency=1,3', requests: 9 });
    const armOf = ({ headers }) =>
      requests.find(({ traceId }) => headers.traceparent.includes(traceId)).labels['experiment.arm'];
    const peakOf = (arm) => Math.max(...seen.filter((one) => armOf(one) === arm).map(({ inFlight }) => inFlight));
    expect([peakOf('concurrency-1'), peakOf('concurrency-3')]).toEqual([1, 3]);
  });

  it('input-length: sends about that many words, and no two prompts open alike', async () => {
    const { url, seen } = await endpoint();
    await run(url, { vary: 'input-length=100,1000', requests: 3 });
    const counts = seen.map((one) => promptOf(one).split('\n')[0].split(' ').length - 1).sort((a, b) => a - b);
    counts.forEach((count, at) => expect(Math.abs(count / (at < 3 ? 100 : 1000) - 1)).toBeLessThanOrEqual(0.25));
    expect(new Set(seen.map((one) => promptOf(one).slice(0, 12))).size).toBe(6);
  });

  it('cache: one arm repeats its opening, warm-up included', async () => {
    const { url, seen } = await endpoint();
    await run(url, { vary: 'cache', inputLength: 50, requests: 3, warmUp: 1 });
    expect(new Set(seen.map((one) => promptOf(one).split('\n')[0])).size).toBe(1 + 4);
  });

  it('url: gives each address its own key', async () => {
    const [direct, gateway] = [await endpoint(), await endpoint()];
    await run(direct.url, { vary: `url=${gateway.url}/llm/v1` }, { keys: ['one', undefined] });
    expect([direct, gateway].map(({ seen: [{ path, headers }] }) => [path, headers.authorization])).toEqual([
      ['/v1/chat/completions', 'Bearer one'],
      ['/llm/v1/chat/completions', undefined],
    ]);
  });

  it('model and prompts: change that alone', async () => {
    const { url, seen } = await endpoint();
    const [first, second] = [scratchPath('a.txt'), scratchPath('b.jsonl')];
    writeFileSync(first, '\uFEFFWhy?\r\n\r\n');
    writeFileSync(second, '{"messages":[{"role":"system","content":"Be brief."}]}');
    await run(url, { prompts: first, vary: 'model=org/large', body: { temperature: 0, stream_options: null } });
    await run(url, { prompts: first, vary: `prompts=${second}` });
    expect(seen[1].body).toEqual({ ...seen[0].body, model: 'org/large' });
    expect(Object.keys(seen[0].body)).toEqual(['model', 'stream', 'messages', 'max_tokens', 'temperature']);
    expect(seen.map(promptOf)).toEqual(['Why?', 'Why?', 'Why?', 'Be brief.']);
  });

  it.each([
    [{ vary: 'colour' }, /What can be varied/],
    [{ vary: 'concurrency=2,2' }, /two or more different whole numbers/],
    [{ vary: ['model=large', 'cache'] }, /one thing in a run/],
    [{ vary: 'model' }, /name the other one/],
    [{ url: 'localhost:8000' }, /with http:\/\//],
    [{ url: 'http://me:word@localhost' }, /not in the address/],
  ])('refuses %j', (settings, message) => {
    expect(() => planOf({ url: 'http://localhost', model: 'm', ...settings })).toThrow(message);
  });
});

describe('a file of prompts', () => {
  const TWO = ['Why, é?', 'How?'];
  const fileOf = (name, content) => {
    const path = scratchPath(name);
    writeFileSync(path, content);
    return path;
  };

  it.each([
    ['utf16.txt', Buffer.from(`\ufeff${TWO.join('\r\n')}`, 'utf16le')],
    ['strings.json', JSON.stringify(TWO, null, 2)],
    ['objects.json', JSON.stringify(TWO.map((prompt) => ({ prompt })))],
    ['table.csv', '\ufeffid,Prompt\r\n1,"Why, é?"\r\n2,How?\r\n'],
    ['semicolons.csv', 'question;answer\nWhy, é?;no\nHow?;so\n'],
  ])('is read as %s', async (name, content) => {
    const { url, seen } = await endpoint();
    await run(url, { prompts: fileOf(name, content), requests: 2 });
    expect(seen.map(promptOf)).toEqual(TWO);
  });

  it.each([
    ['latin.txt', Buffer.from('Why é?', 'latin1'), /not text in UTF-8/],
    ['other.csv', 'a,b\n1,2', /no column named "prompt"/],
    ['cut.json', '[\n"Why?",\n"Ho', /line 1/],
    ['numbers.json', '["Why?", 2]', /item 2/],
  ])('is refused as %s, and nothing is sent', async (name, content, reason) => {
    const { url, seen } = await endpoint();
    await expect(run(url, { prompts: fileOf(name, content) })).rejects.toThrow(reason);
    expect(seen).toEqual([]);
  });
});

it('stops when no warm-up is answered', async () => {
  const { url, seen } = await endpoint(() => {});
  await expect(run(url, { warmUp: 1, requests: 20, timeoutMs: 200 })).rejects.toThrow(/Every warm-up.*timeout/);
  expect(seen.length).toBeLessThanOrEqual(1);
});

it("counts a gateway's error event as a failure", async () => {
  const failure = {
    error: { message: 'Provider down' },
    choices: [{ delta: { content: '' }, finish_reason: 'error' }],
  };
  const { url } = await endpoint((response) => response.writeHead(200, STREAM).end(sse(failure) + sse('[DONE]')));
  expect((await run(url)).tally).toMatchObject({ succeeded: 0, failed: 1, failures: { stream_error: 1 } });
});

it.each([
  ['x.services.ai.azure.com', '/openai/v1/chat/completions', 'max_completion_tokens', 'api-key'],
  ['x.cognitiveservices.azure.com', '/openai/v1/chat/completions', 'max_completion_tokens', 'api-key'],
  ['x.westus.cloudapp.azure.com', '/v1/chat/completions', 'max_tokens', 'authorization'],
])('plans for %s the path, the cap and the header that it wants', (host, path, cap, header) => {
  const plan = planOf({ url: `https://${host}`, model: 'm' });
  const [arm] = plan.arms;
  expect(new URL(arm.url).pathname).toBe(path);
  expect(JSON.parse(bodyOf(plan, arm, { opening: '', messages: [] }))).toHaveProperty(cap);
  expect(headersOf(arm, KEY)).toHaveProperty(header);
});
