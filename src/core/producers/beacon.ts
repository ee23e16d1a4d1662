/** A full-chain browser beacon: one turn, from key press to paint, as a list of durations. */
import { addSignal } from './facts';
import type { Producer } from './producer';
import { amountAt } from './values';

export const beacon: Producer = {
  id: 'beacon',
  title: 'Full-chain beacon',
  recognises: (shape) => shape.type === 'beacon',
  read(span, facts) {
    // `downloadTransitMs` may contain the queue and the prefill, so the wait is taken from the total instead.
    const totalMs = span.endMs - span.startMs;
    const upTo = (ms: number) => Math.min(ms, totalMs);
    const preflightMs = amountAt(span, 'clientPreflightMs');
    const fetchMs = upTo(preflightMs ?? 0);
    Object.assign(facts, {
      isTurn: true,
      inBrowser: true,
      label: 'beacon',
      paintedMs: totalMs,
      paintedEvidence: 'totalClientTTFT',
    });
    if (preflightMs !== undefined) facts.fetchMs = fetchMs;

    const [dnsMs, connectMs] = [amountAt(span, 'dnsTimeMs'), amountAt(span, 'tcpTlsTimeMs')];
    if (dnsMs !== undefined && connectMs !== undefined) {
      const connectEndMs = upTo(fetchMs + dnsMs + connectMs);
      facts.network = {
        dnsStartMs: fetchMs,
        dnsEndMs: upTo(fetchMs + dnsMs),
        connectEndMs,
        tlsMs: null,
        sentMs: connectEndMs,
        evidence: 'dnsTimeMs, tcpTlsTimeMs',
      };
    }
    const renderMs = amountAt(span, 'clientRenderPaintMs');
    if (renderMs !== undefined) {
      const receivedMs = Math.max(totalMs - renderMs, facts.network?.sentMs ?? fetchMs);
      addSignal(facts, 'content', receivedMs, 'totalClientTTFT − clientRenderPaintMs');
    }
    const queueMs = amountAt(span, 'gatewayQueuingMs');
    if (queueMs !== undefined) {
      facts.reported = [{ meaning: 'gateway-queue', name: 'queue', ms: queueMs, evidence: 'gatewayQueuingMs' }];
    }
    const prefillMs = amountAt(span, 'modelPrefillMs');
    if (prefillMs !== undefined) facts.engine = { prefillMs, evidence: 'modelPrefillMs' };
  },
};
