import fc from 'fast-check';
import { expect, it } from 'vitest';
import { percentile, percentiles } from '../../../src/core/stats/percentile';

it('finds the percentile of a long list as a full sort does, with ties and without a maximum', () => {
  const value = fc.oneof(fc.nat(5), fc.nat(1e6), fc.constant(Infinity));
  const property = fc.property(
    fc.array(value, { minLength: 250, maxLength: 1500, size: 'max' }),
    fc.array(fc.nat(100), { minLength: 1, maxLength: 4 }),
    (values, percents) => {
      const ascending = values.toSorted((a, b) => (a < b ? -1 : Number(a > b)));
      const expected = percents
        .sort((a, b) => a - b)
        .map((percent) => {
          const rank = ((values.length - 1) * percent) / 100;
          const [below, above] = [ascending[Math.floor(rank)], ascending[Math.ceil(rank)]];
          return below === above ? below : below + (above - below) * (rank % 1);
        });
      expect(percentiles(values, percents)).toEqual(expected);
      expect(percentile(ascending, percents[0])).toBe(expected[0]);
    },
  );
  fc.assert(property, { seed: 1 });
});
