/** Which values may be shown, and which may be labels: only short, public ones. */
import { declaresLabel, type Config } from '../config/schema';
import { isLabelShaped, isSecretShaped, looksRandom, safeName, withoutHomeFolder } from '../privacy';
import type { AttributeValue } from '../store/types';
import { memoized } from '../text/memoized';
import { classOfKey, PUBLIC_KEYS } from './key-classes';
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
  const text = withoutHomeFolder(value[0] === '"' ? value.slice(1, -1) : value);
  if (!isLabelShaped(text)) return undefined;
  return !unproven || (text.length <= LONGEST_UNPROVEN && !text.includes(' ') && !looksRandom(text)) ? text : undefined;
}

/** A model's or a provider's name, which may be a path on the server that serves it. */
export const labelText = (text: string | undefined): string | undefined =>
  text === undefined ? undefined : safeLabelText(text);

const safeLabelText = memoized((written) => {
  const text = withoutHomeFolder(written);
  return isLabelShaped(text) ? safeName(text) : undefined;
});

/** Whether a value may be on screen before a click. */
export function isPublic(key: string, value: AttributeValue, config?: Config): boolean {
  const meaning = config && Object.hasOwn(config.names.attributes, key) ? config.names.attributes[key] : undefined;
  const keyClass = declaresLabel(meaning) ? 'dimension' : classOfKey(key);
  if (meaning === 'private' || keyClass === 'secret') return false;
  if (typeof value === 'object') {
    return !('long' in value) && keyClass !== 'private' && value.every((item) => isPublic(key, item, config));
  }
  if (typeof value !== 'string' || value === '') return true;
  if (keyClass === 'private') return false;
  if (keyClass === 'unknown') return /^-?\d{1,9}(\.\d+)?$/.test(value);
  if (PUBLIC_KEYS.has(key)) return !isSecretShaped(value);
  const text = value.replace(/^"(.*)"$/, '$1');
  return isLabelShaped(text) && withoutHomeFolder(text) === text && (keyClass === 'dimension' || !looksRandom(text));
}
