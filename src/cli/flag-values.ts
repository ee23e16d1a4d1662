/** Readers for the values of flags. */
import { InvalidArgumentError } from 'commander';
import { parseMoment, parseShare } from '../core/text/excerpt';

/** A longer timer fires at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** For a flag that may be given more than once. */
export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

const asArgument = (parse: (text: string) => number) => (text: string) => {
  try {
    return parse(text);
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
};

export const moment = asArgument((text) => parseMoment(text, Date.now()));
export const share = asArgument(parseShare);

export const wholeNumber =
  (min: number, max = Infinity) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min}${max === Infinity ? ' up' : ` to ${max}`}.`);
  };

export function durationMs(text: string): number {
  const [, number, unit] = /^(\d+(?:\.\d+)?) ?(ms|s)?$/.exec(text) ?? [];
  if (number === undefined) throw new InvalidArgumentError('Give a duration, such as 800ms or 1.5s.');
  return Number(number) * (unit === 's' ? 1000 : 1);
}

/** A bare number is in seconds, as other tools' time-outs are. */
export function timeoutMs(text: string): number {
  const ms = durationMs(/^[\d.]+$/.test(text) ? `${text}s` : text);
  if (ms > 0 && ms <= MAX_TIMEOUT_MS) return ms;
  throw new InvalidArgumentError('Give a duration above zero, such as 30s.');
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
