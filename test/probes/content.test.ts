import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scanner } from '../../src/probes/content';
import { delta, sse } from '../support/endpoint';

const lines = (...events) => events.map((event) => JSON.stringify(event)).join('\n');

/** In each, the answer is "首" and then "b". */
const BODIES = {
  OpenAI: `: ping\n\n${delta({ role: 'assistant', content: '' })}${delta({ reasoning_content: 'x' })}${delta({ content: '首' })}${delta({ content: 'b' })}${sse('[DONE]')}`,
  Responses:
    ['created', 'reasoning_text.delta', 'function_call_arguments.delta']
      .map((type) => sse({ type: `response.${type}`, delta: 'x' }))
      .join('') +
    ['首', 'b'].map((text) => sse({ type: 'response.output_text.delta', delta: text })).join('') +
    sse({ type: 'response.output_text.done', text: 'x' }),
  Anthropic: [{ thinking: 'x' }, { partial_json: 'x' }, { text: '首' }, { text: 'b' }]
    .map((one) => `event: content_block_delta\n${sse({ type: 'content_block_delta', delta: one })}`)
    .join(''),
  Gemini: [{ text: 'x', thought: true }, { text: '首' }, { text: 'b' }]
    .map((part) => sse({ candidates: [{ content: { parts: [part] } }] }))
    .join(''),
  Vercel: [['start'], ['reasoning-delta', 'x'], ['tool-input-delta', 'x'], ['text-delta', '首'], ['text-delta', 'b']]
    .map(([type, text]) => sse({ type, delta: text }))
    .join(''),
  'Vercel, coded lines': 'f:{"messageId":"x"}\ng:"x"\n0:"首"\n0:"b"\n',
  Ollama: lines(
    { message: { content: '', thinking: 'x' } },
    { message: { content: '首' } },
    { message: { content: 'b' } },
  ),
  'named events with CRLF':
    'event: status\r\ndata: x\r\n\r\nevent: sources\r\ndata: {"text":"x"}\r\n\r\ndata: 首\r\n\r\ndata:b\r\n\r\n',
};

it.each(Object.entries(BODIES))('finds only the text of %s, wherever the bytes are cut', (_, body) => {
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
