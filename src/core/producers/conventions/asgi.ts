/** Python's ASGI instrumentation (FastAPI, Starlette): one span for each message sent or received. */
import type { Producer } from '../producer';
import { textAt } from '../values';

export const asgi: Producer = {
  id: 'asgi',
  title: 'ASGI (FastAPI, Starlette)',
  recognises: (shape) => shape.name.endsWith(' http send') || shape.name.endsWith(' http receive'),
  read(span, facts) {
    // A receive span waits for the client to hang up, so it covers the whole stream and is no work.
    facts.role = textAt(span, 'asgi.event.type', 'type') === 'http.response.body' ? 'body-send' : 'ignore';
    facts.step = facts.label = facts.http = undefined;
  },
};
