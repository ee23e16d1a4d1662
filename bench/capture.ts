/** `npm run bench:capture [SPANS_A_SECOND] [SECONDS]`: stock exporters, with every default, against `ttft-lens capture`. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OTLPTraceExporter as GrpcExporter } from '@opentelemetry/exporter-trace-otlp-grpc';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { build, ROOT } from '../scripts/lib/run.mjs';

const [rate = 5000, seconds = 10] = process.argv.slice(2).map(Number);
const CLI = join(ROOT, 'dist', 'cli.cjs');
const ATTRIBUTES = { 'http.request.method': 'POST', 'http.route': '/answer', 'http.response.status_code': 200 };

/** Returns the rate that it reached. A pause is made up for in small steps, as a server's backlog would be. */
async function send(provider: NodeTracerProvider): Promise<number> {
  const [tracer, startMs] = [provider.getTracer('bench'), performance.now()];
  for (let sent = 0; sent < rate * seconds; await sleep(5)) {
    const due = Math.min(rate * seconds, (rate * (performance.now() - startMs)) / 1000, sent + rate / 50);
    for (; sent < due; sent++) tracer.startSpan('step', { attributes: ATTRIBUTES }).addEvent('sent').end();
  }
  const reached = (1000 * rate * seconds) / (performance.now() - startMs);
  await provider.shutdown();
  return reached;
}

build();
const folder = mkdtempSync(join(tmpdir(), 'ttft-bench-'));
for (const [name, Exporter] of Object.entries({ JSON: JsonExporter, protobuf: ProtobufExporter, gRPC: GrpcExporter })) {
  const path = join(folder, `${name}.otlp.jsonl`);
  const capture = spawn(process.execPath, [CLI, 'capture', '--port', '0', '--out', path]);
  let said = '';
  while (!said.includes('OTLP/gRPC')) said += (await once(capture.stderr, 'data'))[0];
  const url =
    name === 'gRPC' ? `http://127.0.0.1:${/port (\d+)/.exec(said)![1]}` : `${/http:\S+/.exec(said)![0]}/v1/traces`;
  const processor = new BatchSpanProcessor(new Exporter({ url }));
  const reached = await send(new NodeTracerProvider({ spanProcessors: [processor] })).finally(() =>
    capture.kill('SIGKILL'),
  );
  const { spans } = JSON.parse(
    execFileSync(process.execPath, [CLI, 'analyze', path, '--json'], { encoding: 'utf8' }),
  ).input;
  console.log(`${name}: ${spans} of ${rate * seconds} spans are in the file, sent at ${Math.round(reached)} a second.`);
  if (spans !== rate * seconds) process.exitCode = 1;
}
rmSync(folder, { recursive: true });
