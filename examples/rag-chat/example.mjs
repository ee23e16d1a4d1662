/** Starts the services. They share a process to keep the example small, and still talk over HTTP. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { gateway } from './gateway.mjs';
import { ragServer } from './rag-server.mjs';
import { standInModel } from './stand-in-model.mjs';
import { tracerProvider } from './telemetry.mjs';

/** Time added to each stage. The page reads `preflight` and `render`, and only the stand-in reads `model`. */
export const DEFAULT_DELAYS_MS = { preflight: 0, gateway: 0, retrieval: 120, model: 200, forwarding: 0, render: 0 };

/** `delaysMs` is read at each request, so a caller may change it while the example runs. */
export async function startExample({ port = 0, otlpUrl, modelUrl, model = 'stand-in', key, delaysMs: chosen }) {
  const delaysMs = { ...DEFAULT_DELAYS_MS, ...chosen };
  const tracesUrl = `${otlpUrl.replace(/\/$/, '')}/v1/traces`;
  const providers = { gateway: tracerProvider('gateway', tracesUrl), rag: tracerProvider('rag-server', tracesUrl) };
  // The server probe uses the global provider.
  providers.rag.register();

  const servers = [];
  async function serve(handler, wantedPort = 0) {
    const server = createServer(handler).listen(wantedPort, '127.0.0.1');
    await once(server, 'listening');
    servers.push(server);
    return `http://127.0.0.1:${server.address().port}`;
  }

  const upstream = modelUrl
    ? { url: modelUrl, model, key }
    : { url: `${await serve(standInModel(delaysMs))}/v1`, model };
  const ragUrl = await serve(ragServer(providers.rag.getTracer('example'), upstream, delaysMs));
  const url = await serve(gateway(providers.gateway.getTracer('example'), { ragUrl, tracesUrl }, delaysMs), port);

  async function stop() {
    for (const server of servers) server.close().closeAllConnections();
    await Promise.allSettled(Object.values(providers).map((provider) => provider.shutdown()));
  }
  return { url, delaysMs, stop };
}
