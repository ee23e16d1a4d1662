/** A team's own span, event and attribute names, as `ttft-lens.json` maps them. They override every producer. */
import type { AttributeMeaning, Config, EventMeaning, SpanMeaning } from '../../config/schema';
import type { Span } from '../../store/types';
import { wildcard } from '../../text/wildcard';
import { readChunkEvents, readFirstEvent } from '../events';
import { addSignal, type SpanFacts } from '../facts';
import { amountAt, flagAt, secondsToMs, textAt } from '../values';
import { classify } from './gen-ai';

function applySpanMeaning(facts: SpanFacts, meaning: SpanMeaning): void {
  if (meaning === 'private') facts.hidesName = true;
  else if (meaning === 'wait-for-first-content') facts.role = 'first-content-wait';
  else if (meaning === 'gateway-queue' || meaning === 'ignore' || meaning === 'turn') facts.role = meaning;
  else classify(facts, meaning);
}

function applyEventMeaning(span: Span, facts: SpanFacts, name: string, meaning: EventMeaning): void {
  const atMs = span.eventMs(name);
  if (atMs === undefined) return;
  if (meaning === 'first-content-received') readFirstEvent(span, facts, name, 'content');
  else if (meaning === 'first-chunk-received') readFirstEvent(span, facts, name, 'chunk');
  else if (meaning === 'first-content-forwarded') [facts.forwardedMs, facts.forwardedEvidence] = [atMs, name];
  else if (meaning === 'last-content-forwarded') facts.lastForwardedMs = atMs;
  else if (meaning === 'first-content-painted') [facts.paintedMs, facts.paintedEvidence] = [atMs, name];
  else if (meaning === 'wait-start') facts.waitStart = { atMs, exact: true };
  else if (meaning === 'first-audio') facts.voice = { ...facts.voice, firstAudioMs: atMs, evidence: name };
  else {
    const events = span.events().filter((event) => event.name === name);
    readChunkEvents(span, facts, events, { evidence: name, hasContent: () => true });
  }
}

const COUNTS = {
  'input-tokens': 'inputTokens',
  'output-tokens': 'outputTokens',
  'cached-input-tokens': 'cachedInputTokens',
  'document-count': 'documentCount',
  'quality-score': 'qualityScore',
} as const;

function applyAttributeMeaning(span: Span, facts: SpanFacts, key: string, meaning: AttributeMeaning): void {
  const value = amountAt(span, key);
  switch (meaning) {
    case 'label':
    case 'session-id':
    case 'id':
    case 'private':
    case 'traffic':
    case 'release':
    case 'place':
    case 'outcome':
      return;
    case 'first-content-ms':
    case 'first-content-seconds':
      return addSignal(facts, 'content', meaning.endsWith('ms') ? value : secondsToMs(value), key);
    case 'first-chunk-ms':
    case 'first-chunk-seconds':
      return addSignal(facts, 'chunk', meaning.endsWith('ms') ? value : secondsToMs(value), key);
    case 'cache-hit':
    case 'cold-start':
      facts[meaning === 'cache-hit' ? 'cacheHit' : 'coldStart'] = flagAt(span, key);
      return;
    case 'model':
      facts.model = textAt(span, key);
      break;
    default:
      facts[COUNTS[meaning]] = value;
  }
  facts.describesAnswer = true;
}

export function readCustomNames(span: Span, facts: SpanFacts, { names }: Config): void {
  for (const pattern in names.spans) {
    if (wildcard(pattern).test(span.name) || (facts.label !== undefined && wildcard(pattern).test(facts.label))) {
      applySpanMeaning(facts, names.spans[pattern]!);
    }
  }
  for (const name in names.events) applyEventMeaning(span, facts, name, names.events[name]!);
  for (const key in names.attributes) {
    if (span.get(key) !== undefined) applyAttributeMeaning(span, facts, key, names.attributes[key]!);
  }
}
