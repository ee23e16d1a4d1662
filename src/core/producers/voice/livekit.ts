/** LiveKit Agents, for Python and for Node. One trace is a whole call, with `user_turn` and `agent_turn` side by side. */
import type { Span } from '../../store/types';
import { amountIn, parseJson } from '../../formats/json/values';
import { classify } from '../conventions/gen-ai';
import { addSignal, type SpanFacts } from '../facts';
import { readSplitOutput } from '../spoken-text';
import type { Producer } from '../producer';
import { amountAt, flagAt, secondsToMs, textAt } from '../values';

const END_OF_TURN = 'lk.end_of_turn_delay';
const LATENCY = 'lk.e2e_latency';
const FIRST_OUTPUT = 'lk.response.ttft';
const FIRST_AUDIO = 'lk.response.ttfb';

/**
 * The delays of a user's turn are seconds in Python and milliseconds in Node, and 0 where unknown. Where the language
 * is not recorded, they are seconds if that fits into the span.
 */
function delayMsOf(span: Span, key: string): number | undefined {
  const value = amountAt(span, key);
  if (!value) return undefined;
  const language = textAt(span.resource, 'telemetry.sdk.language');
  const isSeconds = language === undefined ? value * 1000 <= span.endMs - span.startMs : language === 'python';
  return isSeconds ? value * 1000 : value;
}

/** The span ends as the turn is committed. Both delays begin with the end of speech. */
function readUserTurn(span: Span, facts: SpanFacts): void {
  classify(facts, 'end-of-turn');
  facts.role = 'user-turn';
  facts.model = facts.provider = undefined;
  const [commitMs, transcriptMs] = [delayMsOf(span, END_OF_TURN), delayMsOf(span, 'lk.transcription_delay')];
  const speechEndMs = commitMs && span.endMs - span.startMs - commitMs;
  const transcribedMs = speechEndMs === undefined ? undefined : transcriptMs && speechEndMs + transcriptMs;
  facts.voice = { speechEndMs, transcriptMs: transcribedMs, evidence: END_OF_TURN };
}

function readAgentTurn(span: Span, facts: SpanFacts): void {
  classify(facts, undefined);
  facts.role = 'turn';
  facts.continuesTurn = span.shape.has('lk.parent_generation_id');
  facts.cancelled = flagAt(span, 'lk.interrupted');
  const latencyMs = secondsToMs(amountAt(span, LATENCY));
  if (latencyMs) facts.voice = { latencyMs, evidence: LATENCY };
}

function readGeneration(span: Span, facts: SpanFacts): void {
  classify(facts, 'model-call');
  facts.streamed = true;
  facts.inputTokens ??= amountAt(span, 'digest.livekit.input');
  facts.outputTokens ??= amountAt(span, 'digest.livekit.output');
  addSignal(facts, 'any-output', secondsToMs(amountAt(span, FIRST_OUTPUT)), FIRST_OUTPUT);
  if (span.shape.has('lk.response.text', 'lk.pii.response.text'))
    readSplitOutput(span, facts, ['lk.response.text', 'lk.pii.response.text'], '');
}

export const liveKit: Producer = {
  id: 'livekit',
  title: 'LiveKit Agents',
  digests: {
    'lk.llm_metrics': (text) => {
      const metrics = parseJson(text);
      return {
        'digest.livekit.input': amountIn(metrics, 'prompt_tokens') ?? amountIn(metrics, 'promptTokens'),
        'digest.livekit.output': amountIn(metrics, 'completion_tokens') ?? amountIn(metrics, 'completionTokens'),
      };
    },
  },
  recognises: (shape) => shape.scope.name === 'livekit-agents' || shape.keys.some((key) => key.startsWith('lk.')),
  read(span, facts) {
    const { name } = span;
    if (name === 'user_turn') readUserTurn(span, facts);
    else if (name === 'agent_turn') readAgentTurn(span, facts);
    else if (/^llm_(node|request|request_run|fallback_adapter)$/.test(name)) readGeneration(span, facts);
    else if (name === 'function_tool') classify(facts, 'tool');
    else if (name === 'eou_detection') classify(facts, 'end-of-turn');
    else if (name.startsWith('tts_')) {
      classify(facts, 'synthesis');
      facts.voice = { synthesisMs: secondsToMs(amountAt(span, FIRST_AUDIO)), evidence: FIRST_AUDIO };
    } else {
      classify(facts, undefined);
      if (name === 'agent_speaking') facts.role = 'playout';
      else if (name === 'user_speaking' || name === 'realtime_metrics') facts.role = 'ignore';
      if (name === 'user_speaking') facts.voice = { speechEndMs: span.endMs - span.startMs, evidence: name };
    }
  },
};
