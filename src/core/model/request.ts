/** One user turn, as every statistic, finding and view sees it. */
import type { LoadRequest } from './load-run';
import type { ProducerId } from './producer-ids';
import type { Text } from './text';
import type { Measure } from './measure';

/** The five meanings of "time to first token", widest first. Each contains the next. */
export const FIRST_TOKEN_SCOPES = ['perceived', 'client', 'application', 'modelCall', 'engine'] as const;
export type FirstTokenScope = (typeof FIRST_TOKEN_SCOPES)[number];
export type Scope = FirstTokenScope | 'total';

/**
 * Where the wait ends: at the first thing that the user sees or hears, or at the first content of the last answering
 * call. They differ for an agent that speaks before it runs a tool.
 */
export const MILESTONES = ['first-content', 'final-answer'] as const;
export type Milestone = (typeof MILESTONES)[number];

export const METRIC_KEYS = [
  ...FIRST_TOKEN_SCOPES,
  'total',
  'beforeModelCall',
  'retrieval',
  'contextAssembly',
  'forwarding',
  'firstOutput',
  'timePerOutputToken',
  'interChunk',
  'longestStall',
  'finalAnswer',
] as const;
export type MetricKey = (typeof METRIC_KEYS)[number];

export const SLICE_KEYS = ['T1', 'T2', 'T3', 'T4', 'T5', 'T6'] as const;
export type SliceKey = (typeof SLICE_KEYS)[number];

export const PARTS = [
  'client-preflight',
  'connection-setup',
  'gateway-queue',
  'queue-wait',
  'app-step',
  'prior-model-call',
  'uninstrumented-gap',
  'retries',
  'engine-queue',
  'prefill',
  'model-call',
  'stream-buffering',
  'network',
  'server-wait',
  'client-render',
] as const;
export type Part = (typeof PARTS)[number];

/** What a segment is for, where its span says so. */
export type Step =
  | 'auth'
  | 'embedding'
  | 'retrieval'
  | 'rerank'
  | 'context'
  | 'tool'
  | 'cache'
  | 'guardrail'
  | 'relay'
  | 'cors-preflight'
  | 'browser-queue'
  | 'dns'
  | 'tls'
  | 'reasoning'
  | 'cold-start'
  | 'end-of-turn'
  | 'transcription'
  /** The model's text is being collected until there is enough to speak. */
  | 'first-sentence'
  | 'synthesis'
  /** A compressor holds the stream. */
  | 'compression'
  /** A person is deciding. It is part of the wait, and never a suspect. */
  | 'approval';

/** One stretch of the critical path to the first content. */
export interface Segment {
  readonly part: Part;
  /** Identifies the step in every request and in the JSON output: the English of `name`. */
  readonly label: string;
  /** What a person would call it. */
  readonly name: Text;
  readonly service: string | null;
  /** More than one where the data cannot place the time. */
  readonly slices: readonly SliceKey[];
  readonly ms: number;
  /** The narrowest scope that contains it. */
  readonly scope: Scope;
  /** The store row that it came from. */
  readonly row: number;
  readonly step: Step | null;
  /** On a hop between two services, the calling one. `service` is then the callee. */
  readonly caller: string | null;
  readonly evidence: string;
}

/** The best sign of the first content that a request has, from exact to absent. */
export type FirstContentSignal =
  | 'content'
  /** The reply came whole, so its first content is its end. */
  | 'not-streamed'
  /** A chunk that may hold only a role or metadata. */
  | 'first-chunk'
  | 'first-byte'
  | 'none';

export type AnsweringRule = 'setting' | 'marks' | 'output-match' | 'last-call' | 'only-call';

/** A choice that the data does not settle, so that the figures cover every answer to it. */
export type OpenQuestion =
  /** Whether a step of the tool loop wrote text before its tool call. */
  | 'spoke-before-tool'
  /** Which of several model calls wrote the answer. */
  | 'which-call'
  /** When the request began: its top span continues work that is not in the files. */
  | 'start'
  /** How long a job waited in its queue: the two ends are on different clocks. */
  | 'queue-wait';

/** Work of the application that ended after the ledger did. */
export interface LaterStep extends Pick<Segment, 'label' | 'name' | 'service' | 'step' | 'ms'> {
  /** It ran while the answer streamed, and nothing records that the content left without waiting for it. */
  readonly mayHoldContent: boolean;
}

export interface Connection {
  readonly reused: boolean;
  readonly dnsMs: number;
  /** TCP and TLS together. */
  readonly connectMs: number;
  readonly tlsMs: number | null;
  readonly httpVersion: string | null;
}

export interface AnsweringCall {
  /** -1 where the call is behind an endpoint that the data does not show. */
  readonly row: number;
  readonly rule: AnsweringRule;
  /** From t3 to the end of the stream; null where that end is not recorded. */
  readonly durationMs: number | null;
  /** When the call was sent, on the clock of the service that sent it: for counting calls in flight. */
  readonly startEpochMs: number | null;
  readonly streamed: boolean | null;
  /** Failed attempts before the one that answered. */
  readonly retries: number;
  readonly rateLimited: boolean;
  /** A failed attempt asked another model or host. */
  readonly fellBack: boolean;
  /** Of this call. The request's `outputTokens` are the final answer's. */
  readonly outputTokens: number | null;
  /** Part of `inputTokens`. */
  readonly cachedInputTokens: number | null;
  /** Part of `outputTokens`. */
  readonly reasoningTokens: number | null;
  readonly maxOutputTokens: number | null;
}

/** When the answer's chunks passed one point. */
export interface Chunks {
  readonly seenAt: 'model-call' | 'server' | 'client';
  /** From the first chunk, so the first is 0. */
  readonly offsetsMs: ArrayLike<number>;
  readonly evidence: string;
}

/** All of a segment but its time and its span. Like segments of a set's requests share one. */
export type SegmentKind = Omit<Segment, 'ms' | 'row'>;

/** A request up to one milestone. The figures of its stream, such as its pace, are always the final answer's. */
export interface RequestRecord {
  /** Its place in `TraceSet.requests`. */
  readonly index: number;
  readonly id: string;
  readonly traceId: string | null;
  readonly name: string;
  readonly llm: boolean;
  readonly startEpochMs: number | null;
  readonly status: 'ok' | 'error' | 'cancelled';
  /**
   * Short, low-cardinality and safe to print. Attributes keep their own keys (`tenant.id`, `service.version`); the
   * product adds `route`, `service`, `model`, `provider`, `connection` (new, reused) and `cache` (hit, miss).
   */
  readonly labels: Readonly<Record<string, string>>;
  /** Where `labels` has stand-ins: the real values, for filters alone. */
  readonly unmaskedLabels?: Readonly<Record<string, string>>;
  /** The widest scope whose start is known, or `total` without a model call. The figure at it is the request's TTFT. */
  readonly scope: Scope;
  /** Time after the ledger's end in which the first content came, where neither t4 nor a forwarded chunk was seen. */
  readonly unresolvedMs: number;
  readonly signal: FirstContentSignal;
  /** Empty where the data confirms every choice behind the figures. */
  readonly openQuestions: readonly OpenQuestion[];
  /** The same for all requests of one conversation. It is a hash, never the id itself. */
  readonly session: string | null;
  /** Its place in its session, from 1. */
  readonly turn: number | null;
  /** How many requests it stands for, as its sampler recorded. 1 where none did. */
  readonly weight: number;
  /** The model calls of its tool loop, the final answer included: 1 for a plain turn, and 0 with no call in sight. */
  readonly rounds: number;
  /** The first content is audio, and the wait begins with the end of the user's speech. */
  readonly isVoice: boolean;
  readonly laterSteps: readonly LaterStep[];
  readonly inputTokens: number | null;
  readonly outputTokens: number | null;
  readonly documentCount: number | null;
  readonly call: AnsweringCall | null;
  /** Nearest the user first. */
  readonly chunks: readonly Chunks[];
  readonly connection: Connection | null;
  /** Main-thread long tasks between the first content's arrival and its paint. */
  readonly longTaskMs: number | null;
  /** Servers that the request passed before the application. */
  readonly gatewayCount: number;
  readonly coldStart: boolean | null;
  readonly qualityScore: number | null;
  /** Ids of the producers that wrote its spans, such as `vercel-ai` or `vllm`. */
  readonly producers: readonly ProducerId[];
  /** The application's `telemetry.sdk.language`. */
  readonly language: string | null;
  /** Null unless a load generator sent and timed it. */
  readonly loadTest: LoadRequest | null;
  /** The store rows at the top of its tree: its root, then any HAR entries joined to it. */
  readonly rootRows: readonly number[];

  metric(key: MetricKey): Measure;
  slice(key: SliceKey): Measure;
  /** The segments inside a scope, by default the request's own, in order. They add up to that figure's lower bound. */
  ledger(scope?: Scope): readonly Segment[];
}

export type Requests = readonly RequestRecord[];
