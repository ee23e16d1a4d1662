/** Kong. Its balancer span is an ordinary client span, so only its request id and its route need reading. */
import type { Producer } from '../producer';
import { textAt } from '../values';

export const kong: Producer = {
  id: 'kong',
  title: 'Kong',
  recognises: (span) => span.scope.name === 'kong-internal' || span.get('kong.request.id') !== undefined,
  read(span, facts) {
    const requestId = textAt(span, 'kong.request.id');
    if (requestId !== undefined) (facts.requestIds ??= []).push(requestId);
    if (span.name === 'kong' && facts.http?.route) facts.label = `${facts.http.method} ${facts.http.route}`;
  },
};
