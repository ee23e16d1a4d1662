import type { Measure } from '../model/measure';
import { message, type Text } from './message';
import { formatMs, formatRange } from './numbers';

/** A figure as people read it: `812 ms`, `≥ 812 ms`, `0.8–2.4 s` or "unknown". */
export function measureText(measure: Measure): Text {
  if (measure.basis === 'unknown') return message('unknown');
  if (measure.basis !== 'bounded') return formatMs(measure.ms);
  return measure.maxMs === null ? `≥ ${formatMs(measure.minMs)}` : formatRange(measure.minMs, measure.maxMs);
}
