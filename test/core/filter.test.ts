import { english } from '../../src/core/text/message';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { applyFilter, formatCondition, parseFilter, undecidedCount } from '../../src/core/filter';
import { chat, EPOCH_MS, open, otlp, server } from './traces';

describe('a filter', () => {
  const request = (number, route, version, events) =>
    otlp(
      server(
        `POST ${route}`,
        number * 60_000,
        number * 60_000 + 3000,
        { attributes: { 'app.version': version }, events },
        [
          chat(number * 60_000, number * 60_000 + 3000, {
            firstContentMs: number * 60_000 + 800,
            attributes: { 'gen_ai.usage.input_tokens': number * 100 },
          }),
        ],
      ),
      String(number).repeat(32),
    );
  // The first waited exactly 900 ms. The others waited between 800 ms and 3 s.
  const { requests } = open([
    request(1, '/answer', '1.10', [['ttft.first_content.forwarded', 60_900]]),
    request(2, '/answer', '1.1'),
    request(3, '/sum', '2'),
  ]);

  const asInTable = (ms) => new Date(EPOCH_MS + ms).toISOString().slice(0, 19).replace('T', ' ');

  it.each([
    ['', [1, 2, 3]],
    ['route = /answer', [1, 2]],
    ['route=/a* and inputTokens>=200', [2]],
    ['app.version = 1.10', [1]],
    ['route != /answer', [3]],
    ['ttft > 0.5 s', [1, 2, 3]],
    ['ttft > 850ms', [1]],
    ['ttft < 1s', [1]],
    ['T6 >= 0', []],
    [`time >= ${new Date(EPOCH_MS + 120_000).toISOString()}`, [2, 3]],
    [`time >= ${asInTable(120_000)}`, [2, 3]],
    [`time = ${asInTable(120_000).slice(0, 16)}, route = /answer`, [2]],
    [asInTable(180_000), [3]],
    ['route = /answer, inputTokens > 100', [2]],
    ['route=/answer,inputTokens>100,', [2]],
    ["name = 'POST /sum'", [3]],
    ['route = /sum OR route = /answer inputTokens = 100', [1, 3]],
    ['route = /sum or', [3]],
    ['3333', [3]],
    ['SUM ttft >', [3]],
  ])('%j keeps only what certainly matches', (text, numbers) => {
    expect(applyFilter(requests, parseFilter(text)).map(({ id }) => Number(id[0]))).toEqual(numbers);
  });

  it('says what a half-typed one lacks', () => {
    expect(english(parseFilter('ttft >').error)).toContain('ttft >');
    expect(english(parseFilter('= 3').error)).toContain('key');
    expect(english(parseFilter('route = /sum OR').error)).toContain('each side');
  });

  it.each([
    ['ttft > 1s', 2],
    ['ttft > 1s route = /sum', 1],
    ['ttft > 5s', 0],
    ['ttft > 0.5s', 0],
    ['route = /sum', 0],
  ])('counts what bounds leave open in %j', (text, count) => {
    const filter = parseFilter(text);
    expect(undecidedCount(requests, filter, applyFilter(requests, filter))).toBe(count);
  });

  it('reads back any condition that it wrote', () => {
    const text = fc.string({ minLength: 1 });
    fc.assert(
      fc.property(text, fc.constantFrom('=', '!='), text, (key, op, value) => {
        expect(parseFilter(formatCondition({ key, op, value })).conditions).toEqual([{ key, op, value }]);
      }),
      { seed: 3, numRuns: 500 },
    );
  });
});
