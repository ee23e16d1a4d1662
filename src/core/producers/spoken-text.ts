/** Whether a reply that asks for a tool also holds text, which the user would have seen. */
import { asText, isObject } from '../formats/json/values';
import type { Span } from '../store/types';
import type { SpanFacts } from './facts';

const TEXT_KEY = /^(text|content)$/;
/** Text under these is for a tool or for the model itself, or came from a tool. */
const ASIDE_KEY = /^(tool_?calls?|tool_call_chunks|function_call|arguments|args|input|reasoning\w*)$/i;
const ASIDE_TYPE = /tool|function|reasoning|thinking/i;
/** What libraries write in place of a text that they were told not to record. */
const WITHHELD = /^(__|[<[])\w*(redacted|hidden|masked|omitted|truncated)/i;

/** Undefined where the text was withheld. */
export const isSpoken = (text: string): boolean | undefined => (WITHHELD.test(text) ? undefined : text.trim() !== '');

/** For a reply in any library's JSON. */
export function holdsSpokenText(reply: unknown): boolean | undefined {
  const pending = [reply];
  for (const value of pending) {
    if (Array.isArray(value)) for (const item of value) pending.push(item);
    if (!isObject(value) || ASIDE_TYPE.test(asText(value.type))) continue;
    for (const [key, inner] of Object.entries(value)) {
      if (typeof inner === 'string' && TEXT_KEY.test(key) && isSpoken(inner) !== false) return isSpoken(inner);
      if (!ASIDE_KEY.test(key)) pending.push(inner);
    }
  }
  return false;
}

/** For producers that record a reply's text and its tool calls under separate keys, and leave out an empty text. */
export function readSplitOutput(span: Span, facts: SpanFacts, textKeys: readonly string[], toolCallKey: string): void {
  const asksForTool = span.shape.has(toolCallKey);
  if (asksForTool) facts.endsWithToolCall = true;
  const text = textKeys.map((key) => span.get(key)).find((value) => value !== undefined && value !== 'null');
  if (text !== undefined) facts.hasText = typeof text === 'string' ? isSpoken(text) : true;
  else if (asksForTool) facts.hasText ??= false;
}
