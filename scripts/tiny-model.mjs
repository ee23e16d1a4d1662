/**
 * `node scripts/tiny-model.mjs OUT.gguf`: a small model with random weights. Its words are nonsense, but a real engine
 * queues, prefills and decodes it.
 */
import { writeFileSync } from 'node:fs';

const [WIDTH, HIDDEN, LAYERS, HEADS, CONTEXT] = [256, 768, 4, 4, 16384];
const words = 'the a of to and is in it trace span token queue first slow fast model answer'.split(' ');
const bytes = Array.from({ length: 256 }, (_, i) => `<0x${i.toString(16).toUpperCase().padStart(2, '0')}>`);
const tokens = ['<unk>', '<s>', '</s>', ...bytes, '▁', ...words.map((w) => `▁${w}`)];
const firstWord = tokens.length - words.length;

const fixed = (size, method) => (v) => {
  const b = Buffer.alloc(size);
  b[method](size === 8 ? BigInt(v) : v);
  return b;
};
const [u32, u64, f32] = [fixed(4, 'writeUInt32LE'), fixed(8, 'writeBigUInt64LE'), fixed(4, 'writeFloatLE')];
const str = (s) => Buffer.concat([u64(Buffer.byteLength(s)), Buffer.from(s)]);
const [U32, I32, F32, STRING, ARRAY] = [4, 5, 6, 8, 9];
const encode = { [U32]: u32, [I32]: u32, [F32]: f32, [STRING]: str };
const entry = (key, type, v) =>
  Array.isArray(v)
    ? [str(key), u32(ARRAY), u32(type), u64(v.length), ...v.map(encode[type])]
    : [str(key), u32(type), encode[type](v)];

const metadata = [
  entry('general.architecture', STRING, 'llama'),
  entry('llama.context_length', U32, CONTEXT),
  entry('llama.embedding_length', U32, WIDTH),
  entry('llama.feed_forward_length', U32, HIDDEN),
  entry('llama.block_count', U32, LAYERS),
  entry('llama.attention.head_count', U32, HEADS),
  entry('llama.attention.layer_norm_rms_epsilon', F32, 1e-5),
  entry('tokenizer.ggml.model', STRING, 'llama'),
  entry('tokenizer.ggml.tokens', STRING, tokens),
  entry(
    'tokenizer.ggml.scores',
    F32,
    tokens.map(() => 0),
  ),
  entry(
    'tokenizer.ggml.token_type',
    I32,
    tokens.map((_, i) => (i === 0 ? 2 : i < 3 ? 3 : i < 259 ? 6 : 1)),
  ),
];

let state = 1;
const noise = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 31 - 1;
const tensor = (name, shape, fill = () => 0.05 * noise()) => ({
  name,
  shape,
  data: Buffer.from(Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => fill(i)).buffer),
});
const tensors = [
  tensor('token_embd.weight', [WIDTH, tokens.length], noise),
  tensor('output_norm.weight', [WIDTH], () => 1),
  // Only whole words get a score, so the output is valid text and runs to max_tokens.
  tensor('output.weight', [WIDTH, tokens.length], (i) => (i / WIDTH >= firstWord ? 5 * noise() : 0)),
];
for (let l = 0; l < LAYERS; l++) {
  for (const n of ['attn_norm', 'ffn_norm']) tensors.push(tensor(`blk.${l}.${n}.weight`, [WIDTH], () => 1));
  for (const n of ['q', 'k', 'v', 'output']) tensors.push(tensor(`blk.${l}.attn_${n}.weight`, [WIDTH, WIDTH]));
  for (const n of ['gate', 'up']) tensors.push(tensor(`blk.${l}.ffn_${n}.weight`, [WIDTH, HIDDEN]));
  tensors.push(tensor(`blk.${l}.ffn_down.weight`, [HIDDEN, WIDTH]));
}

const head = [Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(metadata.length), ...metadata.flat()];
let offset = 0;
for (const { name, shape, data } of tensors) {
  head.push(str(name), u32(shape.length), ...shape.map(u64), u32(0), u64(offset));
  offset += data.length;
}
const header = Buffer.concat(head);
writeFileSync(
  process.argv[2],
  Buffer.concat([header, Buffer.alloc(-header.length & 31), ...tensors.map((t) => t.data)]),
);
