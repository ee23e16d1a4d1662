/**
 * What a span's recorded output says, without keeping the text: whether it asks for a tool, and fingerprints by which
 * a model call's answer is found again in the root's output.
 */
import { mapped, pushAll, sortInPlace } from '../lists';
import type { Digest, Span } from '../store/types';
import { memoized } from '../text/memoized';
import type { SpanFacts } from './facts';
import { parseJson } from './json';
import { numbersAt } from './values';

const PRINTS = 'digest.output.prints';
const ASKS_FOR_TOOL = 'digest.output.tool_call';
const REASONS = 'digest.output.reasons';
const MOST_PRINTS = 24;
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

/** FNV-1a, over enough of the text to tell answers apart. */
function fingerprint(text: string): number {
  let hash = 0x811c9dc5 ^ text.length;
  const end = Math.min(text.length, 64);
  for (let at = 0; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

function readThrough(output: unknown): { texts: string[]; asksForTool: boolean; reasons: boolean } {
  const texts: string[] = [];
  let asksForTool = false;
  let reasons = false;
  const pending = [output];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value === 'string') texts.push(value.trim());
    else if (Array.isArray(value)) pushAll(pending, value);
    else if (typeof value === 'object') {
      for (const key in value) {
        const item = (value as Record<string, unknown>)[key];
        const meaning = meaningOfKey(key);
        if (typeof item !== 'string' || meaning === 'text') pending.push(item);
        if (meaning === 'tool-calls')
          asksForTool ||= Array.isArray(item) && typeof item[0] === 'object' && item[0] !== null;
        else if (meaning === 'stop') asksForTool ||= typeof item === 'string' && TOOL_STOP.test(item);
        else if (meaning === 'type' && typeof item === 'string' && item !== 'text') {
          asksForTool ||= TOOL_TYPE.test(item);
          reasons ||= item === 'reasoning' || item === 'thinking';
        }
      }
    }
  }
  return { texts, asksForTool, reasons };
}

export const digestOutput: Digest = (text) => {
  const structured = '[{"'.includes(text[0] ?? ' ') ? parseJson(text) : undefined;
  const { texts, asksForTool, reasons } = readThrough(structured ?? text);
  const telling = sortInPlace(
    texts.filter(({ length }) => length >= SHORTEST_TEXT),
    (a, b) => b.length - a.length,
  );
  const facts: ReturnType<Digest> = {};
  facts[PRINTS] = mapped(telling.slice(0, MOST_PRINTS), fingerprint);
  if (asksForTool) facts[ASKS_FOR_TOOL] = true;
  if (reasons) facts[REASONS] = true;
  return facts;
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
