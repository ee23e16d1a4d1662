/** Envoy. With verbose tracing it marks when it relayed the request and when the response headers left. */
import { eventMs } from '../events';
import { addSignal } from '../facts';
import type { Producer } from '../producer';
import { textAt } from '../values';

export const envoy: Producer = {
  id: 'envoy',
  title: 'Envoy',
  recognises: (span) => span.get('upstream_cluster') !== undefined,
  read(span, facts) {
    facts.relayedMs = eventMs(span, 'first_upstream_tx_byte_sent');
    addSignal(facts, 'byte', eventMs(span, 'first_downstream_tx_byte_sent'), 'first_downstream_tx_byte_sent');
    const requestId = textAt(span, 'guid:x-request-id');
    if (requestId !== undefined) (facts.requestIds ??= []).push(requestId);
  },
};
