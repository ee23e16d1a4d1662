/**
 * What a span's recorded output says, without keeping the text: whether it asks for a tool, and fingerprints by which
 * a model call's answer is found again in the root's output.
 */
import { parseExactly } from '../formats/json/cursor';
import { isObject } from '../formats/json/values';
import type { Digest, Span } from '../store/types';
import { byteSource, encodeUtf8, hashOf } from '../store/utf8';
import { memoized } from '../text/memoized';
import type { SpanFacts } from './facts';
import { numbersAt } from './values';

const FINGERPRINTS = 'digest.output.prints';
const ASKS_FOR_TOOL = 'digest.output.tool_call';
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

/** With its length, enough of a text to tell answers apart. */
const HASHED_BYTES = 64;
/** Deeper than any library nests its messages, and it bounds the recursion. */
const MAX_DEPTH = 32;

const fingerprintOf = (text: Uint8Array): number =>
  hashOf(byteSource(text).view, 0, Math.min(text.length, HASHED_BYTES)) ^ text.length;

/** The value of an output that is JSON, or else the text itself. */
function parseOutput(text: string): unknown {
  try {
    return /^[[{"]/.test(text) ? parseExactly(text) : text;
  } catch {
    return text;
  }
}

export const digestOutput: Digest = (output) => {
  const texts: Uint8Array[] = [];
  let asksForTool = false;
  let reasons = false;

  /** `meaning` is that of the value's key. */
  function visit(value: unknown, meaning: ReturnType<typeof meaningOfKey>, depth: number): void {
    if (depth > MAX_DEPTH) return;
    if (isObject(value)) for (const key in value) visit(value[key], meaningOfKey(key), depth + 1);
    else if (Array.isArray(value)) {
      asksForTool ||= meaning === 'tool-calls' && value.some(isObject);
      for (const item of value) visit(item, 'text', depth + 1);
    } else if (typeof value !== 'string') return;
    else if (meaning === 'text' && value.trim().length >= SHORTEST_TEXT) texts.push(encodeUtf8(value.trim()));
    else if (meaning === 'stop') asksForTool ||= TOOL_STOP.test(value);
    else if (meaning === 'type') {
      asksForTool ||= TOOL_TYPE.test(value);
      reasons ||= value === 'reasoning' || value === 'thinking';
    }
  }

  visit(parseOutput(output), 'text', 0);
  const longest = texts.sort((a, b) => b.length - a.length).slice(0, MAX_FINGERPRINTS);
  return {
    [FINGERPRINTS]: longest.map(fingerprintOf),
    [ASKS_FOR_TOOL]: asksForTool || undefined,
    [REASONS]: reasons || undefined,
  };
};

/** Only a request with several model calls needs these, so they are no standing fact. Longest text first. */
export const outputPrintsOf = (span: Span): readonly number[] => numbersAt(span, FINGERPRINTS) ?? [];

export function readOutput(span: Span, facts: SpanFacts): void {
  if (span.get(ASKS_FOR_TOOL) === true) facts.endsWithToolCall ??= true;
  if (span.get(REASONS) === true) facts.reasons = true;
}

/** Finish reasons come as a word, a list, or a list in a string. */
export function readFinishReason(span: Span, facts: SpanFacts, key: string): void {
  const reason = span.get(key);
  if (reason !== undefined) facts.endsWithToolCall = /tool|function_call/i.test(JSON.stringify(reason));
}
