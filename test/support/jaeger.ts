/** A real Jaeger that listens only on loopback. `TTFT_JAEGER` names its `jaeger-all-in-one`, as conda-forge's 1.31 has it. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export const JAEGER = process.env.TTFT_JAEGER;

const LISTENERS = [
  'query.http-server.host-port',
  'collector.zipkin.host-port',
  'collector.grpc-server.host-port',
  'admin.http.host-port',
  'collector.http-server.host-port',
  'http-server.host-port',
  'query.grpc-server.host-port',
  'processor.jaeger-binary.server-host-port',
  'processor.jaeger-compact.server-host-port',
  'processor.zipkin-compact.server-host-port',
];

export async function freeAddresses(count: number): Promise<string[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const addresses = servers.map((server) => `127.0.0.1:${(server.address() as AddressInfo).port}`);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return addresses;
}

export async function startJaeger() {
  const addresses = await freeAddresses(LISTENERS.length);
  const [query, zipkin, collector] = addresses;
  const flags = LISTENERS.map((name, at) => `--${name}=${addresses[at]}`);
  const child = spawn(JAEGER!, [...flags, `--reporter.grpc.host-port=${collector}`, '--collector.queue-size=200000'], {
    env: { ...process.env, JAEGER_DISABLED: 'true' },
    stdio: 'ignore',
  });
  const url = `http://${query}`;
  const stop = () => void child.kill();
  for (let tries = 0; !(await fetch(`${url}/api/services`).catch(() => undefined))?.ok; tries++) {
    if (tries === 150) {
      stop();
      throw new Error('Jaeger did not start.');
    }
    await sleep(200);
  }
  async function sendZipkin(spans: readonly object[]): Promise<void> {
    const headers = { 'content-type': 'application/json' };
    const { status } = await fetch(`http://${zipkin}/api/v2/spans`, {
      method: 'POST',
      headers,
      body: JSON.stringify(spans),
    });
    if (status !== 202) throw new Error(`Jaeger refused the spans with status ${status}.`);
  }
  return { url, sendZipkin, stop };
}
