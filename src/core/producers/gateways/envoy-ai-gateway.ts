/** Envoy AI Gateway. Its spans look like OpenInference's, but it adds the first-token event when the stream ends. */
import { FIRST_TOKEN_EVENT } from '../libraries/openinference';
import type { Producer } from '../producer';

export const envoyAiGateway: Producer = {
  id: 'envoy-ai-gateway',
  title: 'Envoy AI Gateway',
  recognises: (shape) => shape.scope.name === 'envoyproxy/ai-gateway',
  read(_span, facts) {
    facts.signals = facts.signals?.filter((signal) => signal.evidence !== FIRST_TOKEN_EVENT);
  },
};
