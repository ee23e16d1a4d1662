/** The example's whole library, searched by shared words. */

const PASSAGES = [
  'Prefill is the pass in which a model reads the whole prompt. It grows with the prompt, and ends with the first token.',
  'A prefix cache keeps the work done on the opening of a prompt, so the part that never changes should come first.',
  'An engine has a fixed number of slots. When all are taken, a new request waits in a queue before prefill starts.',
  'A new connection costs a DNS lookup, a TCP handshake and a TLS handshake before the request can leave.',
  'A proxy that buffers or compresses a stream holds the first token back until it has collected enough bytes.',
  'Response headers can arrive long before the first token, so the first byte says little about the wait.',
  'Text that has arrived is not yet seen. A busy main thread delays the paint of the first token.',
];

const wordsOf = (text) => new Set(text.toLowerCase().match(/\p{L}{4,}/gu));

export function search(question) {
  const wanted = wordsOf(question);
  return PASSAGES.map((text) => ({ text, score: [...wordsOf(text)].filter((word) => wanted.has(word)).length }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, 3)
    .map(({ text }) => text);
}
