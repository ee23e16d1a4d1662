/** OpenTelemetry's browser instrumentation: fetch and XHR with their Resource Timing events, clicks and long tasks. */
import type { Span } from '../../store/types';
import { addSignal, type SpanFacts } from '../facts';
import type { Producer } from '../producer';
import { textAt } from '../values';

const SCOPES = /instrumentation-(fetch|xml-http-request|user-interaction|long-task|document-load)$/;
export const INPUT_EVENTS = /^(click|keydown|keypress|keyup|submit|pointer(down|up)|mouse(down|up)|touch(start|end))$/;

function readNetwork(span: Span, facts: SpanFacts): void {
  const fetchStartMs = span.eventMs('fetchStart') ?? 0;
  // Older versions wrote a withheld timing as 0, which lands at the page's load.
  const at = (name: string) => {
    const ms = span.eventMs(name);
    return ms === undefined || ms < fetchStartMs - 1 ? undefined : Math.max(0, ms);
  };
  addSignal(facts, 'byte', at('responseStart'), 'responseStart');
  const dnsStartMs = at('domainLookupStart') ?? at('connectStart');
  const connectEndMs = at('connectEnd');
  if (dnsStartMs === undefined || connectEndMs === undefined || connectEndMs < dnsStartMs) return;
  const tlsStartMs = at('secureConnectionStart');
  facts.network = {
    dnsStartMs,
    dnsEndMs: Math.min(Math.max(at('domainLookupEnd') ?? dnsStartMs, dnsStartMs), connectEndMs),
    connectEndMs,
    tlsMs: tlsStartMs === undefined ? null : Math.max(0, connectEndMs - tlsStartMs),
    sentMs: Math.max(at('requestStart') ?? connectEndMs, connectEndMs),
    evidence: 'domainLookupStart, connectEnd',
  };
}

export const browser: Producer = {
  id: 'otel-browser',
  title: 'OpenTelemetry browser',
  recognises: (shape) =>
    shape.resource.get('telemetry.sdk.language') === 'webjs' ||
    (shape.scope.name.startsWith('@opentelemetry/') && SCOPES.test(shape.scope.name)) ||
    shape.has('target_xpath') ||
    (shape.kind !== 'server' && shape.eventNames.some((name) => name === 'fetchStart' || name === 'connectEnd')),
  read(span, facts) {
    facts.inBrowser = true;
    if (INPUT_EVENTS.test(textAt(span, 'event_type') ?? span.name)) facts.role = 'interaction';
    else if (span.name === 'CORS Preflight') facts.role = 'cors-preflight';
    else if (span.name === 'longtask') facts.role = 'long-task';
    readNetwork(span, facts);
  },
};
