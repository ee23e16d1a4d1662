/** What a span of speech synthesis says of its first audio, whoever wrote it. No convention covers this yet. */
import type { Span } from '../../store/types';
import type { SpanFacts } from '../facts';
import { amountAt } from '../values';
import { wordsOfName } from './plain-names';

const FIRST_AUDIO_EVENT = /\bfirst (audio|byte|chunk|frame)\b/;

/** Times to the first audio from the span's start, with the milliseconds in their unit. */
const FIRST_AUDIO_KEYS = Object.entries({
  'metrics.ttfb': 1000,
  'metrics.ttfb_ms': 1,
  'gen_ai.response.time_to_first_chunk': 1000,
  ttfb_ms: 1,
  'tts.ttfb_ms': 1,
});

export function readFirstAudio(span: Span, facts: SpanFacts): void {
  const event = span.shape.eventNames.find((name) => FIRST_AUDIO_EVENT.test(wordsOfName(name)));
  if (event !== undefined) facts.voice ??= { firstAudioMs: span.eventMs(event), evidence: event };
  for (const [key, unitMs] of FIRST_AUDIO_KEYS) {
    const atMs = (amountAt(span, key) ?? NaN) * unitMs;
    if (atMs > 0 && atMs <= span.endMs - span.startMs) facts.voice ??= { firstAudioMs: atMs, evidence: key };
  }
}
