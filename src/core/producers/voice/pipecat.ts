/** Pipecat: `conversation` → `turn` → `stt`, `llm` and `tts`. Its figures are seconds. */
import type { Span } from '../../store/types';
import { classify } from '../conventions/gen-ai';
import { addSignal } from '../facts';
import type { Producer } from '../producer';
import { amountAt, flagAt, secondsToMs } from '../values';

const LATENCY = 'turn.user_bot_latency_seconds';
const TTFB = 'metrics.ttfb';

/** The key was in milliseconds before 0.0.69. */
const ttfbMsOf = (span: Span) => secondsToMs(amountAt(span, TTFB)) ?? amountAt(span, 'metrics.ttfb_ms');

export const pipecat: Producer = {
  id: 'pipecat',
  title: 'Pipecat',
  recognises: (shape) =>
    /^pipecat(\.|$)/.test(shape.scope.name) ||
    shape.has(LATENCY, 'turn.was_interrupted') ||
    (shape.has(TTFB, 'metrics.ttfb_ms') && shape.has('gen_ai.operation.name')),
  read(span, facts) {
    const ttfbMs = ttfbMsOf(span);
    if (span.name === 'turn') {
      const latencyMs = secondsToMs(amountAt(span, LATENCY));
      facts.role = 'turn';
      facts.turnNumber = amountAt(span, 'turn.number');
      facts.voice = { latencyMs, evidence: LATENCY };
      // A turn that is interrupted once the answer plays has had its first content.
      facts.cancelled = latencyMs === undefined && flagAt(span, 'turn.was_interrupted');
    } else if (facts.step === 'transcription') {
      // This one counts from the end of speech to the transcript, with which the span ends.
      if (ttfbMs) facts.voice = { speechEndMs: span.endMs - span.startMs - ttfbMs, evidence: TTFB };
    } else if (span.name === 'llm_setup') {
      classify(facts, undefined);
    } else if (facts.role === 'model-call') {
      facts.streamed ??= flagAt(span, 'stream');
      if (facts.streamed !== false) addSignal(facts, 'chunk', ttfbMs, TTFB);
    }
  },
};
