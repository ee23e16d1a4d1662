/** Which values may be labels: only short, public ones. */
import type { Config } from '../config/schema';
import { isLabelShaped, looksRandom, safeName } from '../privacy';
import type { AttributeValue } from '../store/types';
import { eligibilityOf, meaningOf } from './meanings';

/** A longer value under an unproven key is more likely text than a name. */
const LONGEST_UNPROVEN = 32;

export interface LabelKey {
  readonly key: string;
  readonly unproven: boolean;
  readonly takesNumbers: boolean;
}

export function labelKeyOf(key: string, config: Config): LabelKey | undefined {
  const eligibility = eligibilityOf(key, config);
  if (eligibility === 'never') return undefined;
  return { key, unproven: eligibility === 'unproven', takesNumbers: meaningOf(key, config).hasNumericNames };
}

export function labelValueOf(
  { unproven, takesNumbers }: LabelKey,
  value: AttributeValue | undefined,
): string | undefined {
  if (typeof value === 'boolean') return String(value);
  const isAmount = typeof value === 'number' || (unproven && typeof value === 'string' && /^[\d.]+$/.test(value));
  if (isAmount) return takesNumbers ? String(value) : undefined;
  if (typeof value !== 'string') return undefined;
  const text = value[0] === '"' ? value.slice(1, -1) : value;
  if (!isLabelShaped(text)) return undefined;
  return !unproven || (text.length <= LONGEST_UNPROVEN && !text.includes(' ') && !looksRandom(text)) ? text : undefined;
}

/** A model's or a provider's name, which may be a path on the server that serves it. */
export const labelText = (text: string | undefined): string | undefined =>
  text !== undefined && isLabelShaped(text) ? safeName(text) : undefined;
