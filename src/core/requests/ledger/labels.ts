/** Fixed words of the ledger. They are stored in English, as the JSON output has them, and translated when shown. */
import { memoized } from '../../text/memoized';
import { translatable } from '../../text/translate';

export const LABELS = {
  beforeFetch: translatable('key press to fetch'),
  browserQueue: translatable('browser queueing'),
  corsPreflight: translatable('CORS preflight'),
  dns: translatable('DNS'),
  tls: translatable('TCP and TLS'),
  beforeModelCall: translatable('before the model call'),
  beforeForwarding: translatable('before the first content is forwarded'),
  atTheEnd: translatable('after the last step'),
  failedAttempt: translatable('failed attempt'),
  backOff: translatable('back-off'),
  aroundRelaying: translatable('in the gateway, before or after relaying'),
  engineIntake: translatable('engine intake'),
  queueOrLoad: translatable('engine queue or model load'),
  queueAndPrefill: translatable('engine queue and prefill together'),
  reasoning: translatable('reasoning before the first text'),
  networkAndReasoning: translatable('network and reasoning'),
  wholeAnswer: translatable('generating an answer that is not streamed'),
  networkOrBuffering: translatable('network, and any buffering on the way'),
  modelAndNetwork: translatable('model call and network'),
  wayBackAndRender: translatable('way back and rendering'),
  download: translatable('download'),
};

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
  lastContent: translatable('Nothing records when the first and the last content arrived.'),
};

const pairs = memoized((first) => memoized((second) => `${first}, ${second}`));

/** Names two pieces of evidence, with one string for all the requests that have the same two. */
export const together = (first: string | undefined, second: string | undefined): string | undefined =>
  first && second && first !== second ? pairs(first)(second) : first || second;
