import { warn } from './stderr';

/** A bare `--timeout` is seconds in `measure` and milliseconds in `pull`. Scripts rely on both, so each says which. */
export const warningIfBare = (unit: 's' | 'ms', parse: (text: string) => number) => (text: string) => {
  const ms = parse(text);
  if (/^[\d.]+$/.test(text)) warn(`--timeout ${text} is read as ${text}${unit}. Write the unit, as in 30s or 500ms.`);
  return ms;
};
