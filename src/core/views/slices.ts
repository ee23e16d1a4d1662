/** A slice has one colour everywhere, and always its name too. Time that may lie in several is striped with theirs. */
import type { SliceKey } from '../model/request';
import { message, joined, type Text } from '../text/message';
import { SLICE_NAMES } from '../text/names';

const STRIPE_PX = 4;

/** As CSS, for the page and the HTML report. */
export function sliceFill(slices: readonly SliceKey[]): string {
  if (slices.length <= 1) return `var(--${slices[0] ?? 'span'})`;
  // Greyed, since full colours side by side glare on a wide bar.
  const stripes = slices.map(
    (slice, index) =>
      `color-mix(in srgb, var(--${slice}) 45%, gray) ${index * STRIPE_PX}px ${(index + 1) * STRIPE_PX}px`,
  );
  return `repeating-linear-gradient(135deg, ${stripes.join(', ')})`;
}

export const sliceCode = (slices: readonly SliceKey[]): string => slices.join('/');

export function sliceTitle(slices: readonly SliceKey[]): Text {
  const [only] = slices;
  if (!only) return '';
  return slices.length === 1
    ? joined([only, message(SLICE_NAMES[only])])
    : message('{slices}: not separable', { slices: sliceCode(slices) });
}
