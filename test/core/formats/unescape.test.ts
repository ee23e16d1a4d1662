import fc from 'fast-check';
import { expect, it } from 'vitest';
import { unescape } from '../../../src/core/formats/json/unescape';
import { byteSource } from '../../../src/core/store/utf8';

const escapedUnit = (min, max) => fc.integer({ min, max }).map((unit) => `\\u${unit.toString(16).padStart(4, '0')}`);
const piece = fc.oneof(
  fc.constantFrom('a', 'word and ', 'u', 'é', '退', '😀', ']'),
  fc.constantFrom(...'"\\/bfnrt').map((letter) => `\\${letter}`),
  escapedUnit(0, 0x900),
  escapedUnit(0, 0xffff),
  escapedUnit(0xd800, 0xdfff),
  fc.constant('\\uD83D\\uDE00'),
);

it('gives the UTF-8 of what JSON.parse gives, also in place', () => {
  const property = fc.property(fc.array(piece, { maxLength: 30 }), fc.boolean(), (pieces, isInPlace) => {
    const json = `"${pieces.join('')}"`;
    const source = byteSource(new Uint8Array(Buffer.from(json)));
    const into = isInPlace ? source : byteSource(new Uint8Array(source.bytes.length));
    const length = unescape(source, 1, source.bytes.length - 1, into);
    expect([...into.bytes.subarray(0, length)]).toEqual([...Buffer.from(JSON.parse(json))]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
