import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scanner } from '../../src/probes/content';
import { STREAM_BODIES } from '../support/stream-bodies';

it.each(Object.entries(STREAM_BODIES))('finds only the text of %s, wherever the bytes are cut', (_, body) => {
  const bytes = new TextEncoder().encode(body);
  const cuts = fc.uniqueArray(fc.integer({ min: 8, max: bytes.length }));
  fc.assert(
    fc.property(cuts, (places) => {
      const texts = [];
      const scan = scanner({ onText: (text) => texts.push(text) });
      [...places.sort((a, b) => a - b), bytes.length].forEach((end, at, ends) =>
        scan(bytes.subarray(ends[at - 1] ?? 0, end)),
      );
      scan();
      expect(texts).toEqual(['首', 'b']);
    }),
    { seed: 1, numRuns: 50 },
  );
});

it('keeps the browser probe within 4 KiB gzipped, with no dependencies', () => {
  const { outputFiles, metafile } = buildSync({
    entryPoints: ['src/probes/browser/index.ts'],
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    write: false,
    metafile: true,
  });
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThanOrEqual(4096);
  expect(Object.keys(metafile.inputs).filter((path) => !path.startsWith('src/probes/'))).toEqual([]);
});
