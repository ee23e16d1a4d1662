/** How many traces a sampled one stands for. */
import type { Span } from '../../store/types';
import { amountAt } from '../values';

const THRESHOLD = /(?:^|,)\s*ot=(?:[^,]*;)?th:([0-9a-f]{1,14})(?=[;,\s]|$)/;
const THRESHOLD_DIGITS = 14;
const ALL = 2n ** 56n;

/** Honeycomb's sample rate, or else OpenTelemetry's rejection threshold. Undefined where the span has neither. */
export function samplingWeightOf(span: Span): number | undefined {
  const rate = amountAt(span, 'sampleRate', 'SampleRate');
  if (rate !== undefined && rate >= 1) return rate;
  const digits = THRESHOLD.exec(span.traceState ?? '')?.[1];
  return digits === undefined
    ? undefined
    : Number(ALL) / Number(ALL - BigInt(`0x${digits.padEnd(THRESHOLD_DIGITS, '0')}`));
}
