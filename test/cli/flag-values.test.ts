import { expect, it } from 'vitest';
import { timeoutMs } from '../../src/cli/flag-values';

it('reads a time-out with no unit as seconds', () => {
  expect(['30', '1.5s', '800ms'].map((text) => timeoutMs(text))).toEqual([30_000, 1500, 800]);
});

it.each(['0', '3000000s'])('refuses the time-out %s, which would fire at once', (text) => {
  expect(() => timeoutMs(text)).toThrow(/Give a duration/);
});
