/**
 * What a span's recorded output says, without keeping the text: whether it asks for a tool, and fingerprints by which
 * a model call's answer is found again in the root's output.
 */
import { sortInPlace } from '../lists';
import type { Digest, Span } from '../store/types';
import type { SpanFacts } from './facts';
import { numbersAt, parseJson } from './values';

const PRINTS = 'digest.output.prints';
const ASKS_FOR_TOOL = 'digest.output.tool_call';
const REASONS = 'digest.output.reasons';
const MOST_PRINTS = 24;
/** Shorter texts, such as a grader's "yes", match by chance. */
const SHORTEST_TEXT = 12;
const TEXT_KEYS = /^(text|content|answer|output|response|result|message|reply|generation|completion|final\w*|\d+)$/i;
const TOOL_CALL =
  /"(finish_?reason|stop_reason)":\s*"tool[_-](calls?|use)"|"type":\s*"(function_call|tool[_-](call|use))"|"tool_?calls":\s*\[\s*\{/i;

const REASONING = /"type":\s*"(reasoning|thinking)"/;

/** FNV-1a, over enough of the text to tell answers apart. */
function fingerprint(text: string): number {
  let hash = 0x811c9dc5 ^ text.length;
  for (let at = 0; at < Math.min(text.length, 64); at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

function textsIn(output: unknown): string[] {
  const texts: string[] = [];
  const pending = [output];
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    if (typeof value === 'string') texts.push(value.trim());
    if (typeof value !== 'object' || value === null) continue;
    for (const key in value) {
      const item = (value as Record<string, unknown>)[key];
      if (typeof item !== 'string' || TEXT_KEYS.test(key)) pending.push(item);
    }
  }
  return sortInPlace(
    texts.filter((text) => text.length >= SHORTEST_TEXT),
    (a, b) => b.length - a.length,
  );
}

export const digestOutput: Digest = (text) => {
  const structured = /^[[{"]/.test(text) ? parseJson(text) : undefined;
  const prints = textsIn(structured ?? text)
    .slice(0, MOST_PRINTS)
    .map(fingerprint);
  const says = (pattern: RegExp) => typeof structured === 'object' && pattern.test(text);
  return { [PRINTS]: prints, [ASKS_FOR_TOOL]: says(TOOL_CALL), [REASONS]: says(REASONING) };
};

/** Only a request with several model calls needs these, so they are no standing fact. Longest text first. */
export const outputPrintsOf = (span: Span): readonly number[] => numbersAt(span, PRINTS) ?? [];

export function readOutput(span: Span, facts: SpanFacts): void {
  if (span.get(ASKS_FOR_TOOL) === true) facts.endsWithToolCall ??= true;
  if (span.get(REASONS) === true) facts.reasons = true;
}

/** Finish reasons come as a word, a list, or a list in a string. */
export function readFinishReason(span: Span, facts: SpanFacts, key: string): void {
  const reason = span.get(key);
  if (reason !== undefined) facts.endsWithToolCall = /tool|function_call/i.test(JSON.stringify(reason));
}
