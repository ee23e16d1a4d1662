/**
 * What a span's recorded output says, without keeping the text: whether it holds text or asks for a tool, and fingerprints by which
 * a model call's answer is found again in the root's output.
 */
import { parseJson } from '../formats/json/values';
import { END, JsonCursor, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from '../formats/json/cursor';
import { unescape } from '../formats/json/unescape';
import { Vocabulary } from '../formats/json/vocabulary';
import type { Digest, Span } from '../store/types';
import { byteSource, decodeUtf8, encodeUtf8, hashOf, MAX_BYTES_PER_UNIT, type ByteSource } from '../store/utf8';
import { memoized } from '../text/memoized';
import type { SpanFacts } from './facts';
import { holdsSpokenText } from './spoken-text';
import { flagAt, numbersAt } from './values';

const FINGERPRINTS = 'digest.output.prints';
const ASKS_FOR_TOOL = 'digest.output.tool_call';
const HAS_TEXT = 'digest.output.text';
const REASONS = 'digest.output.reasons';
/** The answer is among the longest texts of an output. */
const MAX_FINGERPRINTS = 24;
/** Shorter texts, such as a grader's "yes", match by chance. */
const SHORTEST_TEXT = 12;
const TEXT_KEYS = /^(text|content|answer|output|response|result|message|reply|generation|completion|final\w*|\d+)$/i;
const STOP_KEYS = /^(finish_?reason|stop_reason)$/i;
const TOOL_STOP = /^tool[_-](calls?|use)$/i;
const TOOL_TYPE = /^(function_call|tool[_-](call|use))$/i;

const meaningOfKey = memoized((key) => {
  if (TEXT_KEYS.test(key)) return 'text';
  if (STOP_KEYS.test(key)) return 'stop';
  return /^tool_?calls$/i.test(key) ? 'tool-calls' : /^type$/i.test(key) ? 'type' : undefined;
});

const WORDS = new Vocabulary([]);
/** One cursor serves all outputs but those so long that it should not keep their room. */
const sharedCursor = new JsonCursor([]);
const LONGEST_SHARED_BYTES = 1 << 16;
/** Enough of a text to tell answers apart. */
const HASHED_BYTES = 64;
/** Deeper than any library nests its messages, and it bounds the recursion. */
const MAX_DEPTH = 32;
const SPACE = 0x20;

class Output {
  readonly texts: { bytes: number; fingerprint: number }[] = [];
  asksForTool = false;
  reasons = false;

  addText({ bytes, view }: ByteSource, start: number, end: number): this {
    while (start < end && bytes[start]! <= SPACE) start++;
    while (start < end && bytes[end - 1]! <= SPACE) end--;
    const length = end - start;
    if (length < SHORTEST_TEXT) return this;
    if (length < MAX_BYTES_PER_UNIT * SHORTEST_TEXT && decodeUtf8(bytes, start, end).length < SHORTEST_TEXT)
      return this;
    this.texts.push({ bytes: length, fingerprint: hashOf(view, start, Math.min(end, start + HASHED_BYTES)) ^ length });
    return this;
  }

  /** `meaning` is that of the value's key. */
  addValue(cursor: JsonCursor, meaning: ReturnType<typeof meaningOfKey>, depth = 0): void {
    const byte = cursor.peek();
    if (depth > MAX_DEPTH) cursor.skipValue();
    else if (byte === OPEN_OBJECT) {
      for (let key = cursor.firstKey(WORDS); key !== undefined; key = cursor.nextKey(WORDS))
        this.addValue(cursor, meaningOfKey(key), depth + 1);
    } else if (byte === OPEN_ARRAY) {
      for (let more = cursor.firstItem(); more; more = cursor.nextItem()) {
        if (meaning === 'tool-calls' && cursor.peek() === OPEN_OBJECT) this.asksForTool = true;
        this.addValue(cursor, 'text', depth + 1);
      }
    } else if (byte === QUOTE && (meaning === 'stop' || meaning === 'type')) this.addWord(cursor.word(WORDS), meaning);
    else if (cursor.scanScalar() && meaning === 'text') {
      const { tokenStart, tokenEnd } = cursor;
      // The cursor's bytes are a copy, and what it has passed is free to be written over.
      if (cursor.escapeBytes > 0) this.addText(cursor, 0, unescape(cursor, tokenStart, tokenEnd, cursor));
      else this.addText(cursor, tokenStart, tokenEnd);
    }
  }

  private addWord(word: string, meaning: 'stop' | 'type'): void {
    if (word === 'text') return;
    this.asksForTool ||= (meaning === 'stop' ? TOOL_STOP : TOOL_TYPE).test(word);
    this.reasons ||= meaning === 'type' && (word === 'reasoning' || word === 'thinking');
  }
}

/** Nothing where the bytes are not JSON. */
function readStructured(bytes: Uint8Array, start: number, end: number): Output | undefined {
  if (bytes[start] !== OPEN_ARRAY && bytes[start] !== OPEN_OBJECT && bytes[start] !== QUOTE) return undefined;
  const cursor = end - start <= LONGEST_SHARED_BYTES ? sharedCursor : new JsonCursor([]);
  const output = new Output();
  cursor.load(bytes.subarray(start, end));
  try {
    output.addValue(cursor, 'text');
    return cursor.peek() === END ? output : undefined;
  } catch {
    return undefined;
  }
}

function digestUtf8(source: ByteSource, start: number, end: number): ReturnType<Digest> {
  const output = readStructured(source.bytes, start, end) ?? new Output().addText(source, start, end);
  const texts = output.texts.sort((a, b) => b.bytes - a.bytes);
  const facts: ReturnType<Digest> = {};
  facts[FINGERPRINTS] = texts.slice(0, MAX_FINGERPRINTS).map(({ fingerprint }) => fingerprint);
  if (output.asksForTool) {
    facts[ASKS_FOR_TOOL] = true;
    facts[HAS_TEXT] = holdsSpokenText(parseJson(decodeUtf8(source.bytes, start, end)));
  }
  if (output.reasons) facts[REASONS] = true;
  return facts;
}

/** Nearly every model call has an output, so it is read from its bytes. docs/performance.md has the gain. */
export const digestOutput: Digest = (text) => {
  const bytes = encodeUtf8(text);
  return digestUtf8(byteSource(bytes), 0, bytes.length);
};
digestOutput.ofUtf8 = digestUtf8;

/** Only a request with several model calls needs these, so they are no standing fact. Longest text first. */
export const outputPrintsOf = (span: Span): readonly number[] => numbersAt(span, FINGERPRINTS) ?? [];

export function readOutput(span: Span, facts: SpanFacts): void {
  if (span.get(ASKS_FOR_TOOL) === true) facts.endsWithToolCall ??= true;
  facts.hasText ??= flagAt(span, HAS_TEXT);
  if (span.get(REASONS) === true) facts.reasons = true;
}

/** Finish reasons come as a word, a list, or a list in a string. */
export function readFinishReason(span: Span, facts: SpanFacts, key: string): void {
  const reason = span.get(key);
  if (reason !== undefined) facts.endsWithToolCall = /tool|function_call/i.test(JSON.stringify(reason));
}
