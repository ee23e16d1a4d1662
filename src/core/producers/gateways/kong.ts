/** Kong. Its balancer span is an ordinary client span, so only its request id and its route need reading. */
import { addRequestId } from '../facts';
import type { Producer } from '../producer';
import { textAt } from '../values';

export const kong: Producer = {
  id: 'kong',
  title: 'Kong',
  recognises: (shape) => shape.scope.name === 'kong-internal' || shape.has('kong.request.id'),
  read(span, facts) {
    addRequestId(facts, textAt(span, 'kong.request.id'));
    if (span.name === 'kong' && facts.http?.route) facts.label = `${facts.http.method} ${facts.http.route}`;
  },
};
