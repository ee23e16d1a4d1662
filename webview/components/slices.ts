/** A slice has one colour everywhere, and always its name too. Time that may lie in several is striped with theirs. */
import type { SliceKey } from '../../src/core/model/request';

const STRIPE = 4;

export function sliceFill(slices: readonly SliceKey[]): string {
  if (slices.length <= 1) return `var(--${slices[0] ?? 'span'})`;
  const stripes = slices.map((slice, index) => `var(--${slice}) ${index * STRIPE}px ${(index + 1) * STRIPE}px`);
  return `repeating-linear-gradient(135deg, ${stripes.join(', ')})`;
}

export const sliceCode = (slices: readonly SliceKey[]): string => slices.join('/');
