/** Fixed words of the ledger. They are stored in English, as the JSON output has them, and translated when shown. */
import { memoized } from '../../text/memoized';
import { english, message, translatable, type Text } from '../../text/message';
import { PART_NAMES } from '../../text/names';
import { PARTS, type Part, type Segment } from '../../model/request';

/** A step that the product names, with the English that identifies it. */
export type StepName = Pick<Segment, 'label' | 'name'>;

export const named = (name: Text): StepName => ({ label: english(name), name });

/** For a segment that goes by its part alone. */
export const PART_LABELS = {
  ...Object.fromEntries(PARTS.map((part) => [part, named(message(PART_NAMES[part]))])),
  // Its label says all that it includes, which is too long for a bar or a table.
  'model-call': { label: PART_NAMES['model-call'], name: message('model call') },
} as Record<Part, StepName>;

export const LABELS = {
  beforeFetch: named(message('key press to fetch')),
  browserQueue: named(message('browser queueing')),
  corsPreflight: named(message('CORS preflight')),
  dns: named(message('DNS')),
  tls: named(message('TCP and TLS')),
  beforeModelCall: named(message('before the model call')),
  beforeForwarding: named(message('before the first content is forwarded')),
  beforeQueue: named(message('before the job is queued')),
  atTheEnd: named(message('after the last step')),
  failedAttempt: named(message('failed attempt')),
  backOff: named(message('back-off')),
  aroundRelaying: named(message('in the gateway, before or after relaying')),
  engineIntake: named(message('engine intake')),
  queueOrLoad: named(message('engine queue or model load')),
  queueAndPrefill: named(message('engine queue and prefill together')),
  reasoning: named(message('reasoning before the first text')),
  networkAndReasoning: named(message('network and reasoning')),
  wholeAnswer: named(message('generating an answer that is not streamed')),
  networkOrBuffering: named(message('network, and any buffering on the way')),
  modelAndNetwork: named(message('model call and network')),
  wayBackAndRender: named(message('way back and rendering')),
  endOfTurn: named(message('end-of-turn detection')),
  firstSentence: named(message('waiting for a first sentence to speak')),
  modelAndFirstSentence: named(message('model call, up to a first sentence')),
  heldToTheEnd: named(message('holding the answer until it is complete')),
  heldOnTheWay: named(message('holding the whole stream on the way')),
  download: named(message('download')),
};

export const heldForCompression = memoized((encoding) =>
  named(message('holding the stream for {encoding} compression', { encoding })),
);
export const approvalName = memoized((step) => named(message('waiting for a person to approve ({step})', { step })));
export const collectingFor = memoized((step) => named(message('holding the text for {step}', { step })));

/** Why a figure is only bounded, or unknown. */
export const MISSING = {
  engineFirstToken: translatable('The engine does not report when its first token was ready.'),
  firstContent: translatable('The model call records no first content (t4).'),
  onlyFirstChunk: translatable('Only the first chunk is recorded, and it may hold no content.'),
  onlyFirstOutput: translatable('Only the first output is recorded, and reasoning may come before the text.'),
  onlyFirstByte: translatable('Only the response headers are timed, and they can leave long before any content.'),
  forwarded: translatable('Nothing records when the first content was forwarded (t5).'),
  received: translatable('Nothing records when the first content reached the client.'),
  painted: translatable('Nothing records when the first content was painted (t7).'),
  keyPress: translatable('Nothing records the key press.'),
  connection: translatable('Nothing records DNS, TCP or TLS.'),
  client: translatable('There is no data from the client.'),
  server: translatable("There is no span of the application's request."),
  modelSpan: translatable('There is no span of the model call.'),
  engine: translatable('There is no data from the inference engine.'),
  noModelCall: translatable('This request makes no model call.'),
  retrieval: translatable('No retrieval is recorded before the model call.'),
  chunks: translatable('The times of the chunks are not recorded.'),
  outputTokens: translatable('The number of output tokens is not recorded.'),
  reasoning: translatable('No reasoning is recorded before the text.'),
  end: translatable('The end is not recorded.'),
  shared: translatable('Some time could belong to this slice or to another.'),
  start: translatable('The request began before its first recorded span.'),
  speechEnd: translatable('Nothing records when the user stopped speaking.'),
  queueWait: translatable("The job's producer and its consumer are on different clocks, so its wait is only bounded."),
  played: translatable('Nothing records when the first audio was played.'),
  firstAudio: translatable('Nothing records when the first audio was played or forwarded (t5).'),
  finalForwarded: translatable('Nothing records when the final answer began to leave.'),
  spokeBeforeTool: translatable('Nothing records whether an earlier model call wrote text before it asked for a tool.'),
  whichCall: translatable('Nothing records which of the model calls wrote the answer.'),
  conflict: translatable(
    'It was recorded as longer than a wider scope leaves room for, and the wider one was believed.',
  ),
  lastContent: translatable('Nothing records when the first and the last content arrived.'),
};

const pairs = memoized((first) => memoized((second) => `${first}, ${second}`));

/** Names two pieces of evidence, with one string for all the requests that have the same two. */
export const together = (first: string | undefined, second: string | undefined): string | undefined =>
  first && second && first !== second ? pairs(first)(second) : first || second;
