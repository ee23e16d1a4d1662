import { expect, it, onTestFinished } from 'vitest';
import { pulled } from '../backend/pull/pulled';
import { startJaeger } from '../support/jaeger';
import { serve } from '../support/loopback';
import { expectTraces, traffic } from '../support/stores/traffic';
import { tool } from './tools';

const inZipkinForm = ({ traceId, id, parentId, name, kind, service, startMs, endMs, attributes }) => ({
  traceId,
  id,
  parentId: parentId || undefined,
  name,
  kind: kind.toUpperCase(),
  timestamp: startMs * 1000,
  duration: (endMs - startMs) * 1000,
  localEndpoint: { serviceName: service },
  tags: Object.fromEntries(Object.entries(attributes).map(([key, value]) => [key, String(value)])),
});

it('pulls every matching trace from a real Jaeger, through both of its APIs', async () => {
  tool('TTFT_JAEGER');
  const { url, sendZipkin, stop } = await startJaeger();
  onTestFinished(stop);
  const traces = traffic(600, 99);
  await sendZipkin(traces.flat().map(inZipkinForm));
  const stored = async () =>
    (await (await fetch(`${url}/api/traces?service=api&limit=999&start=0`)).json()).data.flatMap(({ spans }) => spans)
      .length;
  await expect.poll(stored, { timeout: 30_000 }).toBe(1200);
  // As in a version that has dropped the old API.
  const onlyV3 = await serve(async (request, response) => {
    const reply = request.url.startsWith('/api/v3/')
      ? await fetch(url + request.url)
      : new Response('', { status: 404 });
    response.writeHead(reply.status).end(await reply.text());
  });

  for (const store of [{ url }, { url: onlyV3 }]) {
    const all = await pulled('jaeger', store, { service: 'api' }, { pageSize: 40 });
    expect([all.warnings, (await expectTraces(all.path, traces)).problems]).toEqual([[], []]);
    expect((await pulled('jaeger', store, { service: 'api', operation: 'ask' })).count).toBe(300);
    await expect(pulled('jaeger', store, { service: 'apo' })).rejects.toThrow('It has: api');
  }
  expect((await pulled('jaeger', { url }, { service: 'api', operation: 'ask', tags: { lane: '0' } })).count).toBe(100);
});
