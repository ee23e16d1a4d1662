/**
 * What a span means, in the product's own words. Producers write these; nothing downstream knows a producer's names.
 * Every time is in ms from the start of the span that it is about.
 */
import type { LoadRequest } from '../model/load-run';
import type { ProducerId } from '../model/producer-ids';
import type { Step } from '../model/request';

export type Role =
  /** An SDK's or a framework's span around a generating call. */
  | 'model-call'
  /** An inference engine's own span for a request. */
  | 'engine'
  | 'engine-queue-stage'
  | 'prefill-stage'
  /** Ends when its parent's first content arrives. */
  | 'first-content-wait'
  /** One write of the response body. */
  | 'body-send'
  | 'gateway-queue'
  /** One turn of a conversation, in a trace that may hold many. */
  | 'turn'
  /** What the user said, where the answer to it is a span of its own beside it. */
  | 'user-turn'
  /** Starts as the answer begins to play. */
  | 'playout'
  /** Starts at a key press or a click. */
  | 'interaction'
  | 'cors-preflight'
  | 'long-task'
  /** Not work that anything waits for. It is drawn, but never on the critical path. */
  | 'ignore'
  /** A placeholder for another span. It is not drawn. */
  | 'copy';

/** A sign of the first content. */
export interface Signal {
  /**
   * `content` is the moment itself, and so is `any-output` unless the call reasons or asks for a tool. `output` is
   * reasoning or a tool call, `chunk` may hold only a role, and `byte` is the response headers: those are lower bounds.
   * `after-content` is an upper bound.
   */
  readonly kind: 'content' | 'any-output' | 'output' | 'chunk' | 'byte' | 'after-content';
  readonly atMs: number;
  readonly evidence: string;
  /** Set for the sources that get special treatment: the application's own `ttft.*` marks, and a HAR entry's phases. */
  readonly source?: 'ttft-mark' | 'har-timings';
  /** `atMs` counts from the response headers, not from the span's start. */
  readonly fromHeaders?: boolean;
}

export interface HttpFacts {
  readonly method: string;
  /** Ids folded, no query string. */
  readonly route: string | null;
  readonly host: string | null;
  readonly status: number | null;
  /** The route is one of a model's generating endpoints. */
  readonly toModel: boolean;
  /** What the end of a client span stands for. Libraries differ, and the conventions allow both. */
  readonly endsAt: 'headers' | 'body' | null;
}

/** An engine's own account of one request. Its time to first token includes the rest. */
export interface EngineFacts {
  readonly firstTokenMs?: number;
  /** Validation and the like, before the queue. */
  readonly intakeMs?: number;
  readonly queueMs?: number;
  readonly prefillMs?: number;
  readonly decodeMs?: number;
  /** Where prefill and decoding run on separate workers, and the span says which it is. */
  readonly worker?: 'prefill' | 'decode';
  /** The queue figure also holds the loading of the model. */
  readonly queueIncludesLoad?: boolean;
  readonly evidence: string;
}

/** A duration that a server reported with no start time, as in `Server-Timing`. */
export interface ReportedPhase {
  readonly meaning: 'gateway-queue' | 'app-step' | 'retrieval' | 'model-call' | 'stream-buffering' | 'application';
  readonly name: string;
  readonly ms: number;
  readonly evidence: string;
  /** Absent for a gateway's own header, a beacon or the reply's body. */
  readonly source?: 'server-timing';
}

/** A client's view of getting its request onto the wire. */
export interface NetworkFacts {
  /** Where the browser's own queueing ends. */
  readonly dnsStartMs: number;
  readonly dnsEndMs: number;
  readonly connectEndMs: number;
  readonly tlsMs: number | null;
  readonly sentMs: number;
  readonly evidence: string;
}

/** What a span of a spoken turn says. The first three are moments, and the others lengths. */
export interface VoiceFacts {
  /** The user stopped speaking. */
  readonly speechEndMs?: number;
  /** The final transcript was there, on a span that is not the transcription's own. */
  readonly transcriptMs?: number;
  readonly firstAudioMs?: number;
  /** From the first text sent for synthesis to the first audio, where the span began before there was text. */
  readonly synthesisMs?: number;
  /** On a turn: from the end of the user's speech until the answer begins to play. */
  readonly latencyMs?: number;
  readonly evidence: string;
}

/** Where a span's wait begins, if not with the span. */
export interface WaitStart {
  readonly atMs: number;
  /** False where it began at this moment or earlier. */
  readonly exact: boolean;
}

export interface SpanFacts {
  /** Ids of the producers that recognised the span. */
  producers: readonly ProducerId[];
  role?: Role;
  step?: Step;
  /** Where the span's name says too little, such as `POST`. */
  label?: string;
  /** The team has declared its name private. */
  hidesName?: boolean;
  http?: HttpFacts;
  httpVersion?: string;
  isDatabaseCall?: boolean;
  inBrowser?: boolean;
  failed?: boolean;
  cancelled?: boolean;

  model?: string;
  provider?: string;
  /** Including cached tokens. */
  inputTokens?: number;
  /** Including reasoning tokens. */
  outputTokens?: number;
  cachedInputTokens?: number;
  reasoningTokens?: number;
  maxOutputTokens?: number;
  /** Its counts describe the answering call wherever in the request the span stands. */
  describesAnswer?: boolean;
  streamed?: boolean;
  endsWithToolCall?: boolean;
  /** Whether its output holds text. Absent where the output was not recorded. */
  hasText?: boolean;
  /** Its output holds reasoning, whether or not the tokens were counted. */
  reasons?: boolean;
  /** The span closes when the stream opens, so its end says nothing of the stream's. */
  endsBeforeStream?: boolean;
  /** Nothing says whether the span covers the stream, so unless the reply came whole, its end bounds nothing. */
  mayEndBeforeStream?: boolean;
  /** The node of an agent graph that it ran in. */
  graphNode?: string;
  signals?: Signal[];
  /** This HTTP client holds a stream back until its first output, so the SDK's first chunk is that. */
  withholdsEmptyChunks?: boolean;
  chunks?: {
    readonly offsetsMs: readonly number[];
    readonly contentOnly: boolean;
    readonly evidence: string;
    /** The first ones were dropped. */
    readonly isPartial?: boolean;
  };
  /** From the first content to the last, where the chunks between them are not timed. */
  decoding?: { readonly ms: number; readonly evidence: string };
  /** Gaps between chunks on the engine's own clock, from a body that carries them. */
  engineChunkOffsetsMs?: readonly number[];
  /** Attempts that a gateway says it made before the one that answered. */
  hiddenRetries?: number;
  hiddenFallbacks?: number;

  engine?: EngineFacts;
  /** An engine that also serves other kinds of model: a generating call only if its caller says so. */
  servesAnyModel?: boolean;
  queueStartMs?: number;
  computeStartMs?: number;

  /** A gateway began to relay the request. */
  relayedMs?: number;
  forwardedMs?: number;
  /** What `forwardedMs` was read from, if not from the `ttft.*` mark. */
  forwardedEvidence?: string;
  lastForwardedMs?: number;
  paintedMs?: number;
  /** What `paintedMs` was read from, if not from the `ttft.*` mark. */
  paintedEvidence?: string;
  /** The fetch began this long after the record's own start, which is the key press. */
  fetchMs?: number;
  network?: NetworkFacts;
  reported?: ReportedPhase[];
  /** A recorded exchange that is a user's turn, whatever is behind it. */
  isTurn?: boolean;
  /** A recorded exchange that may have asked for an answer without bringing it. */
  mayAsk?: boolean;
  /** `run` is its place in `Input.loadRuns`. */
  loadTest?: Omit<LoadRequest, 'run'> & { readonly run: number };

  /** On a turn: it goes on with the turn before it, as after a tool, and does not answer anything new. */
  continuesTurn?: boolean;
  turnNumber?: number;
  waitStart?: WaitStart;
  voice?: VoiceFacts;
  /** Its producer makes one trace of one turn, however many spans at the top it has. */
  sharesTurn?: boolean;
  traceName?: string;
  /** The encoding of a compressed reply, such as `gzip`. */
  compression?: string;

  documentCount?: number;
  cacheHit?: boolean;
  coldStart?: boolean;
  qualityScore?: number;
  promptVersion?: string;
  requestIds?: string[];
  responseId?: string;
  /** Where a span has it. It differs in every request and only a HAR needs it, so it is not read ahead. */
  responseIdKeys?: readonly string[];
  /** The trace and span that a recorded exchange names, and whether that span is the server's. */
  traceLink?: { readonly traceId: string; readonly spanId: string; readonly isServer: boolean };
}

/** Every field is there from the start, so that all facts have one layout in memory, which makes them fast to read. */
export const blankFacts = (producers: readonly ProducerId[]): SpanFacts =>
  ({
    producers,
    role: undefined,
    step: undefined,
    label: undefined,
    hidesName: undefined,
    http: undefined,
    httpVersion: undefined,
    isDatabaseCall: undefined,
    inBrowser: undefined,
    failed: undefined,
    cancelled: undefined,
    model: undefined,
    provider: undefined,
    inputTokens: undefined,
    outputTokens: undefined,
    cachedInputTokens: undefined,
    reasoningTokens: undefined,
    maxOutputTokens: undefined,
    describesAnswer: undefined,
    streamed: undefined,
    endsWithToolCall: undefined,
    hasText: undefined,
    reasons: undefined,
    endsBeforeStream: undefined,
    mayEndBeforeStream: undefined,
    graphNode: undefined,
    signals: undefined,
    withholdsEmptyChunks: undefined,
    chunks: undefined,
    decoding: undefined,
    engineChunkOffsetsMs: undefined,
    hiddenRetries: undefined,
    hiddenFallbacks: undefined,
    engine: undefined,
    servesAnyModel: undefined,
    queueStartMs: undefined,
    computeStartMs: undefined,
    relayedMs: undefined,
    forwardedMs: undefined,
    forwardedEvidence: undefined,
    lastForwardedMs: undefined,
    paintedMs: undefined,
    paintedEvidence: undefined,
    fetchMs: undefined,
    network: undefined,
    reported: undefined,
    isTurn: undefined,
    mayAsk: undefined,
    loadTest: undefined,
    continuesTurn: undefined,
    turnNumber: undefined,
    waitStart: undefined,
    voice: undefined,
    sharesTurn: undefined,
    traceName: undefined,
    compression: undefined,
    documentCount: undefined,
    cacheHit: undefined,
    coldStart: undefined,
    qualityScore: undefined,
    promptVersion: undefined,
    requestIds: undefined,
    responseId: undefined,
    responseIdKeys: undefined,
    traceLink: undefined,
  }) satisfies Record<keyof SpanFacts, unknown>;

export function addSignal(
  facts: SpanFacts,
  kind: Signal['kind'],
  atMs: number | undefined,
  evidence: string,
  source?: Signal['source'],
): void {
  if (atMs !== undefined && atMs >= 0) (facts.signals ??= []).push({ kind, atMs, evidence, source });
}

export function addRequestId(facts: SpanFacts, id: string | undefined): void {
  if (id !== undefined) (facts.requestIds ??= []).push(id);
}
