import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect as connectHttp2 } from 'node:http2';
import { connect, createServer } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { gzipSync } from 'node:zlib';
import { OTLPLogExporter } from '@opentelemetry/exporter-logs-otlp-grpc';
import { OTLPTraceExporter as GrpcExporter } from '@opentelemetry/exporter-trace-otlp-grpc';
import { OTLPTraceExporter as HttpExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { ProtobufMetricsSerializer } from '@opentelemetry/otlp-transformer';
import { BatchLogRecordProcessor, LoggerProvider } from '@opentelemetry/sdk-logs';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startCapture } from '../../../src/backend/capture';
import { MAX_BODY_BYTES } from '../../../src/backend/capture/body';
import { english } from '../../../src/core/text/message';
import { listen, scratchPath } from '../../support/loopback';

const EXPORT = '/opentelemetry.proto.collector.trace.v1.TraceService/Export';
const at = (port) => `http://127.0.0.1:${port}`;

async function capturing() {
  const [path, refusals] = [scratchPath('capture.otlp.jsonl'), []];
  const onRefusal = (reason) => refusals.push(english(reason));
  const capture = await startCapture({ path, port: 0, grpcPort: 0, onRefusal });
  onTestFinished(capture.stop);
  return { ...capture, refusals, lines: () => readFileSync(path, 'utf8').split('\n').slice(0, -1) };
}

async function exportSpans(count, ...exporters) {
  const provider = new NodeTracerProvider({ spanProcessors: exporters.map((one) => new BatchSpanProcessor(one)) });
  // Far more than HTTP/2 lets a sender have under way at first.
  const attributes = { text: '首'.repeat(2000), share: 0.5 };
  for (let span = 0; span < count; span++) provider.getTracer('test').startSpan('step', { attributes }).end();
  await provider.shutdown();
}

function framed(bytes, { isCompressed = false, length = bytes.length } = {}) {
  const header = Buffer.from([Number(isCompressed), 0, 0, 0, 0]);
  header.writeUInt32BE(length, 1);
  return Buffer.concat([header, Buffer.from(bytes)]);
}

async function call(port, body, headers = {}) {
  const session = connectHttp2(at(port));
  onTestFinished(() => session.destroy());
  const stream = session.request({
    ':method': 'POST',
    ':path': EXPORT,
    'content-type': 'application/grpc',
    ...headers,
  });
  const [reply] = await once(stream.end(body), 'response');
  session.on('error', () => {});
  stream.on('error', () => {});
  return reply;
}

describe("the SDK's gRPC exporters", () => {
  it.each(['none', 'gzip'])('leave the same line as HTTP does, with compression %s', async (compression) => {
    const { port, grpcPort, lines, counts, refusals } = await capturing();
    const grpc = new GrpcExporter({ url: at(grpcPort), compression });
    await exportSpans(200, grpc, new HttpExporter({ url: `${at(port)}/v1/traces` }));
    const [one, other] = lines();
    expect([counts.spans, refusals, one === other]).toEqual([400, [], true]);
  });

  it('send logs', async () => {
    const { grpcPort, lines } = await capturing();
    const exporter = new OTLPLogExporter({ url: at(grpcPort) });
    const provider = new LoggerProvider({ processors: [new BatchLogRecordProcessor({ exporter })] });
    provider.getLogger('test').emit({ body: 'first' });
    await provider.shutdown();
    expect(JSON.parse(lines()[0]).resourceLogs[0].scopeLogs[0].logRecords[0].body).toEqual({ stringValue: 'first' });
  });
});

it("saves the SDK's metrics that come by gRPC", async () => {
  const { grpcPort, lines, counts } = await capturing();
  const reader = new (class extends MetricReader {
    async onShutdown() {}
    async onForceFlush() {}
  })();
  new MeterProvider({ readers: [reader] }).getMeter('test').createGauge('waiting').record(2.5);
  const body = ProtobufMetricsSerializer.serializeRequest((await reader.collect()).resourceMetrics);
  await call(grpcPort, framed(body), { ':path': '/opentelemetry.proto.collector.metrics.v1.MetricsService/Export' });
  expect(counts).toEqual({ spans: 0, logs: 0, metrics: 1 });
  expect(JSON.parse(lines()[0]).resourceMetrics[0].scopeMetrics[0].metrics).toMatchObject([
    { name: 'waiting', gauge: { dataPoints: [{ asDouble: 2.5 }] } },
  ]);
});

describe('a gRPC call is refused', () => {
  const gzip = { 'grpc-encoding': 'gzip' };
  const isCompressed = true;
  // The codes are those of gRPC's own list.
  it.each([
    ['for a foreign host', '7', framed([]), { ':authority': 'example.com:4317' }],
    ["from another site's page", '7', framed([]), { origin: 'https://example.com' }],
    ['to another service', '12', framed([]), { ':path': '/grpc.health.v1.Health/Check' }],
    ['with no message', '3', Buffer.alloc(0), {}],
    ['with a cut message', '3', framed([0x0a], { length: 9 }), {}],
    ['with what is not OTLP', '3', framed([0x0a, 0x20, 0x12]), {}],
    ['with broken gzip', '3', framed([1, 2, 3], { isCompressed }), gzip],
    ['with another compression', '12', framed([1], { isCompressed }), { 'grpc-encoding': 'snappy' }],
    ['over the limit', '8', framed(Buffer.alloc(MAX_BODY_BYTES + 1)), {}],
    ['that unpacks past the limit', '8', framed(gzipSync(Buffer.alloc(MAX_BODY_BYTES + 1)), { isCompressed }), gzip],
  ])('%s', async (_, code, body, headers) => {
    const { grpcPort, lines, refusals } = await capturing();
    const reply = await call(grpcPort, body, headers);
    expect([reply['grpc-status'], [decodeURI(reply['grpc-message'])], lines()]).toEqual([code, refusals, []]);
  });

  it('but never with a 200 that an HTTP client would take for an acknowledgement', async () => {
    const { port } = await capturing();
    expect((await call(port, '{}', { ':path': '/v1/traces', 'content-type': 'application/json' }))[':status']).toBe(
      415,
    );
  });
});

describe('a warning', () => {
  it('names a sender of gRPC at the port for HTTP, and the right port', async () => {
    const { port, grpcPort, refusals } = await capturing();
    await expect(exportSpans(1, new GrpcExporter({ url: at(port) }))).rejects.toThrow(`port ${grpcPort}`);
    expect(refusals).toEqual([
      expect.stringMatching(`^"OTel-OTLP-Exporter-JavaScript.* sent gRPC .* port ${grpcPort}\\.$`),
    ]);
  });

  it('names a sender of HTTP at the port for gRPC, and the right port', async () => {
    const { port, grpcPort, refusals } = await capturing();
    await expect(exportSpans(1, new HttpExporter({ url: `${at(grpcPort)}/v1/traces` }))).rejects.toThrow();
    expect(refusals).toEqual([
      expect.stringMatching(`^"OTel-OTLP-Exporter-JavaScript.* sent HTTP .* port ${port}\\.$`),
    ]);
  });

  it('tells of TLS', async () => {
    const { grpcPort, refusals } = await capturing();
    await once(connectTls(grpcPort, '127.0.0.1'), 'error');
    expect(refusals).toEqual([expect.stringContaining(`TLS on port ${grpcPort}`)]);
  });
});

it('goes on after senders that say little or nonsense, and stops while others are connected', async () => {
  const { grpcPort, counts, stop } = await capturing();
  for (const bytes of ['', 'PR', 'PRI nonsense, and more than a preface of it', '\0\0\0\0\0'])
    await once(
      connect(grpcPort, '127.0.0.1')
        .end(bytes)
        .resume()
        .on('error', () => {}),
      'close',
    );
  await exportSpans(1, new GrpcExporter({ url: at(grpcPort) }));
  expect(counts.spans).toBe(1);
  const idle = connect(grpcPort, '127.0.0.1').on('error', () => {});
  await once(idle, 'connect');
  await Promise.all([stop(), new Promise((closed) => idle.resume().on('close', closed))]);
});

it('fails on a busy port that was asked for, and leaves no file', async () => {
  const [grpcPort, path] = [await listen(createServer()), scratchPath('capture.otlp.jsonl')];
  await expect(startCapture({ path, port: 0, grpcPort })).rejects.toThrow(`Port ${grpcPort} is in use`);
  expect(existsSync(path)).toBe(false);
});
