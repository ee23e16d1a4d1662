/** `measure` and `capture` as processes: signals, exit statuses, and the commands that the diagnosis offers. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { OTLPTraceExporter as GrpcExporter } from '@opentelemetry/exporter-trace-otlp-grpc';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { describe, expect, it, onTestFinished } from 'vitest';
import { answer, endpoint } from '../support/endpoint';
import { listen, selfSigned } from '../support/loopback';
import { commandLine } from './run';

const { folder, run } = commandLine();
const posixOnly = it.skipIf(process.platform === 'win32');

/** With no key in its environment, unless the test gives one. */
function start(args, env = {}) {
  const child = spawn(process.execPath, [join(folder, '.bin', 'cli.cjs'), ...args], { cwd: folder, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = async () => {
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    return { stdout, stderr, status };
  };
  return { child, ended };
}

const measuring = (url, out, ...more) => ['measure', '--url', url, '--model', 'small', '--out', out, ...more];
const requestsIn = (file) =>
  run('requests', file, '--json')
    .stdout.trim()
    .split('\n')
    .map((line) => JSON.parse(line));

describe('measure', () => {
  it('finds that long prompts are slow, and offers a command that runs', async () => {
    const { url, seen } = await endpoint(async (response, { body }) => {
      const tokens = body.messages[0].content.split(' ').length;
      await sleep(tokens / 5);
      answer(response, { usage: { prompt_tokens: tokens, completion_tokens: 2 } });
    });
    const args = measuring(url, 'length.otlp.jsonl', '--vary', 'input-length=50,1000', '--concurrency', '4', '--json');
    const { stdout, stderr, status } = await start([...args, '--key-env', 'MINE'], { MINE: 'my-own-key' }).ended();
    const { verdict, diagnosis } = JSON.parse(stdout);
    expect([status, verdict, diagnosis.hypotheses[0].cause]).toEqual([0, 'regressed', 'input-size']);
    expect(seen[0].headers.authorization).toBe('Bearer my-own-key');
    expect(stdout + stderr).not.toContain('my-own-key');

    const { code } = diagnosis.experiments.find(({ id }) => id === 'experiment.input-size').snippet;
    const offered = code.replace('$BASE_URL', url).replaceAll('"', '').split(' ').slice(1);
    expect(code).toContain('--model "small" --vary input-length=');
    expect((await start([...offered, '--requests', '2']).ended()).status).toBe(0);
  });

  it("offers no command with a trace's own text in it", () => {
    const traces = readFileSync(join(folder, 'length.otlp.jsonl'), 'utf8');
    for (const model of ['a b', 'a$(id)', 'a`id`', '--out', 'a;b', 'a%PATH%']) {
      writeFileSync(join(folder, 'named.jsonl'), traces.replaceAll('"small"', JSON.stringify(model)));
      const { experiments } = JSON.parse(run('analyze', 'named.jsonl', '--json').stdout).diagnosis;
      expect(experiments.find(({ snippet }) => snippet).snippet.code).toContain('--model "$MODEL"');
    }
  });

  it('runs every model that it is given, and ranks them', async () => {
    const { url } = await endpoint((response, { body }) =>
      sleep(body.model === 'large' ? 100 : 0).then(() => answer(response)),
    );
    const args = measuring(url, 'models.otlp.jsonl', '--vary', 'model=large,mid', '--vary', 'model=tiny', '--json');
    const { groups } = JSON.parse((await start([...args, '--concurrency', '4']).ended()).stdout);
    expect(groups.map(({ value }) => value).sort()).toEqual(['large', 'mid', 'small', 'tiny']);
    for (const { rank } of groups) expect(rank).toBeGreaterThanOrEqual(1);
    expect(requestsIn('models.otlp.jsonl')).toHaveLength(80);
  });

  it('finds load behind one slot', async () => {
    let slot = Promise.resolve();
    const { url } = await endpoint((response) => (slot = slot.then(() => sleep(80)).then(() => answer(response))));
    const { stdout } = await start(measuring(url, 'load.otlp.jsonl', '--vary', 'concurrency', '--json')).ended();
    expect(JSON.parse(stdout).diagnosis.hypotheses[0].cause).toBe('load');
  });

  it('times DNS, TCP and TLS, and refuses a certificate that it does not trust', async () => {
    const { key, cert } = selfSigned();
    const url = `https://localhost:${await listen(createServer({ key, cert }, (_, response) => answer(response)))}`;
    const args = measuring(url, 'tls.otlp.jsonl', '--requests', '1');
    expect(await start(args).ended()).toMatchObject({ status: 2, stderr: expect.stringContaining('SELF_SIGNED_CERT') });

    writeFileSync(join(folder, 'ca.pem'), cert);
    await start([...args, '--warm-up', '0'], { NODE_EXTRA_CA_CERTS: 'ca.pem' }).ended();
    const [span] = JSON.parse(readFileSync(join(folder, 'tls.otlp.jsonl'), 'utf8')).resourceSpans[0].scopeSpans[0]
      .spans;
    const phases = ['domainLookupStart', 'domainLookupEnd', 'secureConnectionStart', 'connectEnd', 'responseStart'];
    const times = phases.map((phase) => span.events.find(({ name }) => name === phase).timeUnixNano);
    expect([...new Set(times)].sort()).toEqual(times);
  });

  posixOnly('keeps what was measured at Ctrl-C', async () => {
    const { url } = await endpoint((response, { number }) => (number < 3 ? answer(response) : child.kill('SIGINT')));
    const { child, ended } = start(measuring(url, 'stopped.otlp.jsonl', '--warm-up', '0'));
    expect((await ended()).status).toBe(0);
    expect(requestsIn('stopped.otlp.jsonl').map(({ status }) => status)).toEqual(['ok', 'ok', 'ok', 'cancelled']);
  });
});

describe('capture', () => {
  const [SPANS_A_SECOND, TICKS_A_SECOND, SECONDS] = [5000, 50, 3];

  it.each([
    ['JSON', JsonExporter],
    ['protobuf', ProtobufExporter],
    ['gRPC', GrpcExporter],
  ])('holds every span of the stock %s exporter at 5,000 a second, even after a kill', async (name, Exporter) => {
    const { child } = start(['capture', '--port', '0', '--out', `${name}.otlp.jsonl`]);
    let said = '';
    while (!said.includes('OTLP/gRPC')) said += (await once(child.stderr, 'data'))[0];
    const url =
      name === 'gRPC' ? `http://127.0.0.1:${/port (\d+)/.exec(said)[1]}` : `${/http:\S+/.exec(said)[0]}/v1/traces`;
    const total = SPANS_A_SECOND * SECONDS;
    // The default queue drops spans whenever a busy machine pauses either process. bench/capture.ts runs with it.
    const processor = new BatchSpanProcessor(new Exporter({ url }), { maxQueueSize: total });
    const provider = new NodeTracerProvider({ spanProcessors: [processor] });
    const tracer = provider.getTracer('load');
    for (let sent = 0; sent < total; await sleep(1000 / TICKS_A_SECOND)) {
      for (const until = sent + SPANS_A_SECOND / TICKS_A_SECOND; sent < until; sent++) {
        tracer.startSpan('step', { attributes: { sent } }).end();
      }
    }
    await provider.shutdown();
    child.kill('SIGKILL');
    await once(child, 'exit');
    expect(JSON.parse(run('analyze', `${name}.otlp.jsonl`, '--json').stdout).input).toMatchObject({
      spans: total,
      problems: [],
    });
  });

  posixOnly('ends with status 0 at Ctrl-C', async () => {
    const { child } = start(['capture', '--port', '0', '--out', 'idle.otlp.jsonl']);
    await once(child.stderr, 'data');
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([0, null]);
  });
});
