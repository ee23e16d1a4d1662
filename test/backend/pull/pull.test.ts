import { english } from '../../../src/core/text/message';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, it } from 'vitest';
import { openSet } from '../../../src/backend/open-set';
import { pull } from '../../../src/backend/pull';
import { parseAddress, parseTags } from '../../../src/backend/pull/settings';
import { jaegerMock, START_MS } from '../../support/jaeger-mock';
import { scratchPath, serve } from '../../support/loopback';

const searchAt = (url, fields = {}) => ({
  url,
  service: 'api',
  tags: {},
  sinceEpochMs: START_MS,
  untilEpochMs: START_MS + 60_000,
  ...fields,
});
const everyTenth = (count) => Array.from({ length: count }, (_, number) => number * 100);

it.each([
  ['the page size', { pageSize: 25 }, Infinity],
  ["a server's own cap", {}, 30],
])('loses no trace to %s, and saves each once', async (_, options, cap) => {
  const { url } = await jaegerMock(everyTenth(601), cap);
  const path = scratchPath('pulled.jsonl');
  expect(await pull(searchAt(url), { path, ...options })).toEqual({ traces: 601, warnings: [] });
  const { requests, problems } = await openSet([path]);
  expect([requests.length, requests[0].labels.service, problems]).toEqual([601, 'api', []]);
});

it('warns where one millisecond fills a reply', async () => {
  const { url } = await jaegerMock(Array(8).fill(1234));
  const pulled = await pull(searchAt(url), { path: scratchPath('pulled.jsonl'), pageSize: 5 });
  expect([pulled.traces, pulled.warnings.map(english)]).toEqual([
    5,
    [expect.stringContaining('Traces may be missing')],
  ]);
});

it('sends the search and the token, and keeps the token out of the file', async () => {
  const { url, seen } = await jaegerMock([0]);
  const path = scratchPath('pulled.jsonl');
  await pull(searchAt(url, { operation: 'GET /a b', tags: parseTags(['q=a=b&c']) }), { path, token: 'CANARY' });
  const query = {
    service: 'api',
    operation: 'GET /a b',
    tags: '{"q":"a=b&c"}',
    limit: '500',
    start: `${START_MS * 1000}`,
    end: `${(START_MS + 60_000) * 1000}`,
  };
  expect(seen).toEqual([{ query, authorization: 'Bearer CANARY' }]);
  expect(readFileSync(path, 'utf8')).not.toContain('CANARY');
});

it('says whether an empty result is due to the service or the range', async () => {
  const { url } = await jaegerMock([]);
  const path = scratchPath('pulled.jsonl');
  await expect(pull(searchAt(url), { path })).rejects.toThrow('no matching trace from');
  await expect(pull(searchAt(url, { service: 'apo' }), { path })).rejects.toThrow(
    'no service named "apo". It has: api.',
  );
  expect(readdirSync(dirname(path))).toEqual([]);
});

const full = JSON.stringify({ data: [{ traceID: '1' }, { traceID: '2' }] });

it.each([
  ['silence', () => {}, /did not answer within 1 s/],
  ['a body that stalls', (response) => response.write('{"data":['), /did not answer within 1 s/],
  ['a dropped connection', (response) => response.destroy(), /gave no answer/],
  ['a refusal', (response) => response.writeHead(401).end(), /refused access \(401\)/],
  ['a redirect', (response) => response.writeHead(302, { location: '/login' }).end(), /redirects \(302\)/],
  ['an error', (response) => response.writeHead(500).end('{"errors":[{"msg":"CANARY is bad"}]}'), /500: ••• is bad/],
  ['a web page', (response) => response.end('<html>'), /did not answer as Jaeger/],
])('leaves no file after %s halfway', async (_, fail, message) => {
  let count = 0;
  const url = await serve((_request, response) => (count++ === 0 ? response.end(full) : fail(response)));
  const path = scratchPath('pulled.jsonl');
  await expect(pull(searchAt(url), { path, pageSize: 2, timeoutMs: 1000, token: 'CANARY' })).rejects.toThrow(message);
  expect(readdirSync(dirname(path))).toEqual([]);
});

it('stops when it is cancelled, and overwrites nothing', async () => {
  const controller = new AbortController();
  const url = await serve(() => controller.abort());
  const path = scratchPath('pulled.jsonl');
  await expect(pull(searchAt(url), { path, signal: controller.signal })).rejects.toMatchObject({ name: 'AbortError' });
  expect(readdirSync(dirname(path))).toEqual([]);
  writeFileSync(path, 'mine');
  await expect(pull(searchAt(url), { path })).rejects.toThrow('exists already');
});

it("takes an address as it stands in the browser's bar", () => {
  expect(parseAddress('http://localhost:16686/jaeger/search?service=api')).toBe('http://localhost:16686/jaeger');
  expect(() => parseAddress('localhost:16686')).toThrow('Give the address');
  expect(() => parseAddress('http://me:secret@localhost')).toThrow('use a token');
});

it('is not blocked by what a killed pull left', async () => {
  const { url } = await jaegerMock([0]);
  const path = scratchPath('pulled.jsonl');
  writeFileSync(`${path}.partial`, 'half');
  expect((await pull(searchAt(url), { path })).traces).toBe(1);
});

it('stops, and says so, where the server ignores the time range', async () => {
  const { url: real } = await jaegerMock(everyTenth(40));
  const all = await (await fetch(`${real}/api/traces?start=0&end=9e15&limit=40`)).text();
  let asked = 0;
  const url = await serve((_request, response) => response.end((asked++, all)));
  const { traces, warnings } = await pull(searchAt(url), { path: scratchPath('pulled.jsonl'), pageSize: 40 });
  expect([traces, warnings.map(english)]).toEqual([40, [expect.stringContaining('ignores the time range')]]);
  expect(asked).toBeLessThan(30);
});
