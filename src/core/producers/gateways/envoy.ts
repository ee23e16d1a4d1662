/** Envoy. With verbose tracing it marks when it relayed the request and when the response headers left. */
import { addRequestId, addSignal } from '../facts';
import type { Producer } from '../producer';
import { textAt } from '../values';

export const envoy: Producer = {
  id: 'envoy',
  title: 'Envoy',
  recognises: (shape) => shape.has('upstream_cluster'),
  read(span, facts) {
    facts.relayedMs = span.eventMs('first_upstream_tx_byte_sent');
    addSignal(facts, 'byte', span.eventMs('first_downstream_tx_byte_sent'), 'first_downstream_tx_byte_sent');
    addRequestId(facts, textAt(span, 'guid:x-request-id'));
  },
};
