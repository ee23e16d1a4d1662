/** The spans of the browser and the gateways. */
import type { Host, TraceWriter } from './otlp';
import type { Moments } from './play';
import type { Turn } from './turn';

/** When the application sent its first and last content. */
export interface Reply {
  readonly first: number;
  readonly last: number;
}

const BROWSER: Host = {
  resource: { 'service.name': 'chat-web', 'telemetry.sdk.language': 'webjs' },
  scope: 'chat-web',
  skewMs: -2300,
};

const proxy = (name: string, skewMs: number): Host => ({ resource: { 'service.name': name }, scope: name, skewMs });
const GATEWAY = proxy('gateway', 41);
const RELAY = proxy('relay', -17);

export const httpServer = (route: string) => ({
  'http.request.method': 'POST',
  'http.route': route,
  'url.path': route,
  'http.response.status_code': 200,
});

const httpClient = (origin: string, route: string) => ({
  'http.request.method': 'POST',
  'url.full': origin + route,
  'http.response.status_code': 200,
});

/** On a reused connection the browser reports every connection event at `fetchStart`. */
function connectionEvents({ client }: Turn, at: Moments) {
  const fetchStart = at.fetch + client.corsMs;
  const { dnsMs = 0, tcpMs = 0, tlsMs = 0 } = client.handshake ?? {};
  const lookup = client.handshake ? fetchStart + client.queueMs : fetchStart;
  return {
    fetchStart,
    domainLookupStart: lookup,
    domainLookupEnd: lookup + dnsMs,
    connectStart: lookup + dnsMs,
    secureConnectionStart: lookup + dnsMs + tcpMs,
    connectEnd: lookup + dnsMs + tcpMs + tlsMs,
    requestStart: at.sent,
  };
}

function addBrowser(trace: TraceWriter, turn: Turn, at: Moments, reply: Reply): string {
  const { client, attributes } = turn;
  const wayBackMs = 1 + client.oneWayMs;
  const received = (turn.gateway.buffers ? reply.last : reply.first) + wayBackMs;
  const [painted, end] = [received + client.renderMs, reply.last + wayBackMs + 1];
  const root = trace.add(BROWSER, {
    name: 'send message',
    startMs: at.keyPress,
    endMs: Math.max(painted, end) + 1,
    attributes: { 'geo.region': attributes['geo.region'], 'device.class': attributes['device.class'] },
    events: { 'ttft.first_content.painted': painted },
  });
  const fetch = trace.add(BROWSER, {
    name: 'POST',
    kind: 'client',
    parent: root,
    startMs: at.fetch,
    endMs: end,
    attributes: {
      ...httpClient('https://chat.example.com', attributes['http.route']),
      'network.protocol.version': '1.1',
    },
    events: {
      ...connectionEvents(turn, at),
      responseStart: turn.gateway.buffers ? received : at.firstAttempt + wayBackMs,
      'ttft.first_content.received': received,
      responseEnd: end,
    },
  });
  if (client.corsMs > 0) {
    trace.add(BROWSER, { name: 'CORS Preflight', parent: fetch, startMs: at.fetch, endMs: at.fetch + client.corsMs });
  }
  if (client.longTaskMs > 0) {
    const task = { startMs: received + 1, endMs: received + 1 + client.longTaskMs };
    trace.add(BROWSER, {
      name: 'longtask',
      parent: root,
      ...task,
      attributes: { 'longtask.duration': task.endMs - task.startMs },
    });
  }
  return fetch;
}

/** Returns the id of the span that calls the application. */
export function addEdgeSpans(trace: TraceWriter, turn: Turn, at: Moments, reply: Reply): string {
  const route = turn.attributes['http.route'];
  const through = (host: Host, parent: string, startMs: number, leftMs: number, endMs: number, next: string) => {
    const server = trace.add(host, {
      name: `POST ${route}`,
      kind: 'server',
      parent,
      startMs,
      endMs,
      attributes: httpServer(route),
    });
    const attributes = httpClient(`http://${next}`, route);
    return trace.add(host, {
      name: 'POST',
      kind: 'client',
      parent: server,
      startMs: leftMs,
      endMs: endMs - 0.1,
      attributes,
    });
  };
  const { relayMs } = turn.gateway;
  const fetch = addBrowser(trace, turn, at, reply);
  const caller = through(GATEWAY, fetch, at.atGateway, at.leftGateway, reply.last + 1.5, relayMs ? 'relay' : 'rag-api');
  return relayMs ? through(RELAY, caller, at.leftGateway + 0.5, at.atApp - 0.5, reply.last + 1.2, 'rag-api') : caller;
}
