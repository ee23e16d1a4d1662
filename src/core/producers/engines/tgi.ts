/** Text Generation Inference. It reports its queue, but prefill only together with decoding. */
import type { Span } from '../../store/types';
import type { Producer } from '../producer';
import { textAt } from '../values';
import { markAsEngine } from './latency-attributes';

const UNIT_MS: Record<string, number> = { s: 1000, ms: 1, µs: 1e-3, μs: 1e-3, us: 1e-3, ns: 1e-6 };

/** Rust prints a duration with its unit: `1.2s`, `812.3µs`. */
function rustDurationMs(span: Span, key: string): number | undefined {
  const [, number, unit] = /^(\d+(?:\.\d+)?)(\D+)$/.exec(textAt(span, key) ?? '') ?? [];
  return unit !== undefined && Object.hasOwn(UNIT_MS, unit) ? Number(number) * UNIT_MS[unit]! : undefined;
}

export const tgi: Producer = {
  id: 'tgi',
  title: 'Text Generation Inference',
  recognises: (shape) => shape.has('validation_time') && shape.has('queue_time'),
  read(span, facts) {
    markAsEngine(facts, {
      intakeMs: rustDurationMs(span, 'validation_time'),
      queueMs: rustDurationMs(span, 'queue_time'),
      evidence: 'validation_time, queue_time',
    });
  },
};
