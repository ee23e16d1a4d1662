/** Readers for the flags that take a number. */
import { InvalidArgumentError } from 'commander';
import { t } from '../core/text/translate';

export const wholeNumber =
  (min: number, max: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(t('Give a whole number from {min} to {max}.', { min, max }));
  };

export function durationMs(text: string): number {
  const [, number, unit] = /^(\d+(?:\.\d+)?) ?(ms|s)?$/.exec(text) ?? [];
  if (number === undefined) throw new InvalidArgumentError('Give a duration, such as 800ms or 1.5s.');
  return Number(number) * (unit === 's' ? 1000 : 1);
}

export function percent(text: string): number {
  const number = Number(/^p?(\d+(?:\.\d+)?)%?$/i.exec(text)?.[1]);
  if (!(number <= 100)) throw new InvalidArgumentError('Give a number from 0 to 100.');
  return number;
}

/** 0.95 would hold only the fastest requests against a limit, and so pass. */
export function percentile(text: string): number {
  const rank = percent(text);
  if (rank < 1) throw new InvalidArgumentError('Give a number from 1 to 100, such as 95.');
  return rank;
}
