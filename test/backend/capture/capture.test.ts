import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { connect } from 'node:tls';
import { gzipSync } from 'node:zlib';
import { SpanKind, SpanStatusCode } from '@opentelemetry/api';
import { OTLPLogExporter } from '@opentelemetry/exporter-logs-otlp-proto';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { BatchLogRecordProcessor, LoggerProvider } from '@opentelemetry/sdk-logs';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startCapture } from '../../../src/backend/capture';
import { MAX_BODY_BYTES } from '../../../src/backend/capture/body';
import { english } from '../../../src/core/text/message';
import { listen, scratchPath } from '../../support/loopback';

const SPAN =
  '{"traceId":"0af7651916cd43dd8448eb211c80319c","spanId":"b7ad6b7169203331","startTimeUnixNano":1790000000123456789}';
const EXPORT = `{"resourceSpans":[{"scopeSpans":[{"spans":[${SPAN}]}]}]}`;

async function capturing(options = {}) {
  const { path = scratchPath('capture.otlp.jsonl') } = options;
  const refusals = [];
  const capture = await startCapture({ path, port: 0, onRefusal: (reason) => refusals.push(reason), ...options });
  onTestFinished(capture.stop);
  const url = `http://127.0.0.1:${capture.port}`;
  async function post(body, headers = {}, { route = '/v1/traces', method = 'POST' } = {}) {
    const [response] = await once(
      request(url + route, { method, headers, agent: false })
        .on('error', () => {})
        .end(body),
      'response',
    );
    return response.resume();
  }
  return { ...capture, url, post, refusals, text: () => readFileSync(path, 'utf8') };
}

/** Without what protobuf leaves out, and with integers in one form. */
const normalised = (line) =>
  JSON.parse(line, (key, value) => {
    if (key === 'intValue') return String(value);
    return (value === 0 && key !== 'doubleValue') || value?.length === 0 ? undefined : value;
  });

describe('what arrives', () => {
  it('is the same from the protobuf exporter as from the JSON exporter', async () => {
    const { url, text } = await capturing();
    const options = { url: `${url}/v1/traces`, compression: 'gzip' };
    const exporters = [new JsonExporter(options), new ProtobufExporter(options)];
    const provider = new NodeTracerProvider({ spanProcessors: exporters.map((one) => new BatchSpanProcessor(one)) });
    const tracer = provider.getTracer('scope', '1.2');
    const earlier = tracer.startSpan('earlier');
    const attributes = { text: '首字', negative: -5, large: 2 ** 50, fraction: 0.25, no: false, list: [1.5, 2.5] };
    const span = tracer.startSpan('work', {
      kind: SpanKind.CLIENT,
      attributes,
      links: [{ context: earlier.spanContext() }],
    });
    span.addEvent('happened', { count: 3 }).setStatus({ code: SpanStatusCode.ERROR, message: 'failed' }).end();
    await provider.shutdown();
    const [first, second] = text().trim().split('\n').map(normalised);
    expect(first.resourceSpans[0].scopeSpans[0].spans[0].attributes).toHaveLength(6);
    expect(second).toEqual(first);
  });

  it('includes logs', async () => {
    const { url, text, counts } = await capturing();
    const exporter = new OTLPLogExporter({ url: `${url}/v1/logs` });
    const provider = new LoggerProvider({ processors: [new BatchLogRecordProcessor({ exporter })] });
    provider.getLogger('app').emit({ body: { step: 'retry' }, severityNumber: 13, eventName: 'slow' });
    await provider.shutdown();
    expect(counts).toEqual({ spans: 0, logs: 1, metrics: 0 });
    expect(JSON.parse(text()).resourceLogs[0].scopeLogs[0].logRecords[0]).toMatchObject({
      eventName: 'slow',
      severityNumber: 13,
      body: { kvlistValue: { values: [{ key: 'step', value: { stringValue: 'retry' } }] } },
    });
  });

  it('becomes one line, with every digit of a time', async () => {
    const { post, text } = await capturing();
    await post(EXPORT.replaceAll('[', '[\r\n  '), { 'content-type': 'text/plain' });
    expect(text()).toBe(`${EXPORT}\n`);
  });

  it('is added to an earlier capture, even one that was cut short', async () => {
    const path = scratchPath('capture.otlp.jsonl');
    writeFileSync(path, EXPORT.slice(0, 40));
    const { post, text } = await capturing({ path });
    await post(EXPORT);
    expect(text()).toBe(`${EXPORT.slice(0, 40)}\n${EXPORT}\n`);
  });
});

describe('what is refused', () => {
  const protobuf = { 'content-type': 'application/x-protobuf' };
  it.each([
    ["another site's page", 403, EXPORT, { origin: 'https://example.com' }],
    ['a site named like localhost', 403, EXPORT, { origin: 'http://localhost.example.com' }],
    ['a sandboxed page', 403, EXPORT, { origin: 'null' }],
    ['a foreign Host', 403, EXPORT, { host: 'example.com:4318' }],
    ['broken JSON', 400, EXPORT.slice(0, -2), {}],
    ['JSON that is not OTLP', 400, '{"hello":1}', {}],
    ['cut protobuf', 400, Buffer.from([0x0a, 0x20, 0x12]), protobuf],
    ['broken gzip', 400, EXPORT, { 'content-encoding': 'gzip' }],
    ['another compression', 415, EXPORT, { 'content-encoding': 'br' }],
    ['a declared size over the limit', 413, '', { 'content-length': MAX_BODY_BYTES + 1 }],
    ['a body that grows past the limit', 413, Buffer.alloc(MAX_BODY_BYTES + 1), { 'transfer-encoding': 'chunked' }],
    [
      'gzip that unpacks past the limit',
      413,
      gzipSync(Buffer.alloc(MAX_BODY_BYTES + 1)),
      { 'content-encoding': 'gzip' },
    ],
  ])('%s', async (_, status, body, headers) => {
    const { post, text, refusals } = await capturing();
    const { statusCode, headers: sent } = await post(body, headers);
    expect([statusCode, sent['access-control-allow-origin'], text(), refusals.length]).toEqual([
      status,
      undefined,
      '',
      1,
    ]);
    expect((await post(EXPORT)).statusCode).toBe(200);
  });

  it.each(['http://localhost:5173', 'https://app.example.com'])(
    'is not %s, which is local or allowed',
    async (origin) => {
      const { post } = await capturing({ allowedOrigins: ['https://app.example.com/'] });
      const { statusCode, headers } = await post('', { origin }, { method: 'OPTIONS' });
      expect([statusCode, headers['access-control-allow-origin']]).toEqual([204, origin]);
      expect((await post(EXPORT, { origin })).statusCode).toBe(200);
    },
  );

  it('a busy port, which leaves no file', async () => {
    const [port, path] = [await listen(createServer()), scratchPath('capture.otlp.jsonl')];
    await expect(startCapture({ path, port })).rejects.toThrow(`Port ${port} is in use`);
    expect(existsSync(path)).toBe(false);
  });

  it('a file of another kind, which is left alone', async () => {
    const path = scratchPath('session.har');
    writeFileSync(path, '{"log":{}}');
    await expect(startCapture({ path, port: 0 })).rejects.toThrow(/something other than OTLP/);
    expect(readFileSync(path, 'utf8')).toBe('{"log":{}}');
  });
});

it('refuses protobuf with a Status in protobuf', async () => {
  const { url } = await capturing();
  const headers = { 'content-type': 'application/x-protobuf' };
  const response = await fetch(`${url}/v1/traces`, { method: 'POST', headers, body: 'nonsense' });
  const body = Buffer.from(await response.arrayBuffer());
  expect([response.status, response.headers.get('content-type')]).toEqual([400, headers['content-type']]);
  expect([body[0], body[1], body.subarray(2).toString()]).toEqual([
    0x12,
    body.length - 2,
    'The body is not valid OTLP protobuf.',
  ]);
});

it('says so when a sender uses https', async () => {
  const { port, refusals } = await capturing();
  await once(connect(port, '127.0.0.1'), 'error');
  expect(refusals.map(english)).toEqual([expect.stringContaining('used https')]);
});
