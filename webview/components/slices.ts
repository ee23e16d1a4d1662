/** A slice has one colour everywhere, and always its name too. Time that may lie in several is striped with theirs. */
import type { SliceKey } from '../../src/core/model/request';
import { SLICE_NAMES } from '../../src/core/text/names';
import { t } from '../../src/core/text/translate';

const STRIPE = 4;

export function sliceFill(slices: readonly SliceKey[]): string {
  if (slices.length <= 1) return `var(--${slices[0] ?? 'span'})`;
  const stripes = slices.map((slice, index) => `var(--${slice}) ${index * STRIPE}px ${(index + 1) * STRIPE}px`);
  return `repeating-linear-gradient(135deg, ${stripes.join(', ')})`;
}

export const sliceCode = (slices: readonly SliceKey[]): string => slices.join('/');

export function sliceTitle(slices: readonly SliceKey[]): string {
  const [only] = slices;
  if (!only) return '';
  return slices.length === 1
    ? `${only} ${t(SLICE_NAMES[only])}`
    : t('{slices}: not separable', { slices: sliceCode(slices) });
}
