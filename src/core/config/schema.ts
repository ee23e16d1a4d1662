/** `ttft-lens.json`: what a team tells the product about its own traces. Fields are only ever added. */
import * as v from 'valibot';
import { METRIC_KEYS } from '../model/request';
import { DEFAULT_LIMITS, type Limits } from '../store/limits';
import { MEANINGS } from '../model/series';

const described = <T extends v.GenericSchema>(schema: T, text: string) => v.pipe(schema, v.description(text));
const names = <const T extends readonly string[]>(meanings: T, text: string) =>
  v.optional(described(v.record(v.string(), v.picklist(meanings)), text), {});

const SPAN_MEANINGS = [
  'model-call',
  'wait-for-first-content',
  'auth',
  'embedding',
  'retrieval',
  'rerank',
  'context',
  'tool',
  'cache',
  'guardrail',
  'gateway-queue',
  'ignore',
  'turn',
  'transcription',
  'synthesis',
  'approval',
  'private',
] as const;

const EVENT_MEANINGS = [
  'first-content-received',
  'first-chunk-received',
  'content-chunk',
  'first-content-forwarded',
  'last-content-forwarded',
  'first-content-painted',
  'wait-start',
  'first-audio',
] as const;

/** What a label is to the analysis. See `labels/meanings.ts`. */
export const LABEL_ROLES = ['id', 'private', 'traffic', 'release', 'place', 'outcome'] as const;

const ATTRIBUTE_MEANINGS = [
  'first-content-ms',
  'first-content-seconds',
  'first-chunk-ms',
  'first-chunk-seconds',
  'input-tokens',
  'output-tokens',
  'cached-input-tokens',
  'document-count',
  'model',
  'cache-hit',
  'cold-start',
  'quality-score',
  'session-id',
  'label',
  ...LABEL_ROLES,
] as const;

const SERVER_TIMING_MEANINGS = [
  'gateway-queue',
  'app-step',
  'retrieval',
  'engine-queue',
  'prefill',
  'model-call',
  'stream-buffering',
  'application',
  'ignore',
] as const;

export const BUDGET_PRESETS = ['voice', 'chat', 'rag', 'long-document'] as const;

const nonNegative = v.pipe(v.number(), v.minValue(0));
const route = v.optional(described(v.string(), 'Only for requests with this `route` label.'));
const limit = (key: keyof Limits, max: number, text: string) =>
  v.optional(described(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(max)), text), DEFAULT_LIMITS[key]);

export const configSchema = v.strictObject({
  $schema: v.optional(v.string()),
  version: v.optional(described(v.literal(1), 'The version of this file format.'), 1),
  names: v.optional(
    v.strictObject({
      spans: names(SPAN_MEANINGS, 'What your span names mean. A name may hold * for any text.'),
      events: names(EVENT_MEANINGS, 'What your span events mean.'),
      attributes: names(ATTRIBUTE_MEANINGS, "What your attributes hold. Durations count from their span's start."),
      serverTiming: names(SERVER_TIMING_MEANINGS, 'What your Server-Timing metrics measure.'),
      series: names(MEANINGS, 'What your metrics mean, by their name or their legend in Grafana.'),
    }),
    {},
  ),
  answeringCalls: v.optional(
    described(
      v.array(
        v.strictObject({
          route,
          span: v.optional(described(v.string(), 'The name of the model call, or of a span above it.')),
          attribute: v.optional(described(v.string(), 'An attribute of that span, such as `langgraph_node`.')),
          value: v.optional(described(v.string(), "That attribute's value.")),
          position: v.optional(
            described(
              v.pipe(v.number(), v.integer()),
              'Which of the calls that match, or of all where nothing else is given: 1 is the first, and -1 the last.',
            ),
          ),
        }),
      ),
      'Which model call answers the user. The first entry that matches wins.',
    ),
    [],
  ),
  answerRoutes: v.optional(described(v.array(v.string()), 'Routes of a HAR whose replies are answers.'), []),
  firstContentEvents: v.optional(
    described(
      v.array(v.strictObject({ route, event: v.string() })),
      'The span event, or the name or type of the stream event, that carries the first content.',
    ),
    [],
  ),
  preset: v.optional(described(v.picklist(BUDGET_PRESETS), 'The budget that holds where `budgets` has none.'), 'chat'),
  budgets: v.optional(
    described(
      v.array(
        v.strictObject({
          route,
          metric: v.optional(v.picklist(METRIC_KEYS), 'client'),
          percentile: v.optional(v.pipe(v.number(), v.minValue(1), v.maxValue(100)), 95),
          limitMs: nonNegative,
        }),
      ),
      'Limits that a percentile of a metric must stay within.',
    ),
    [],
  ),
  compare: v.optional(
    v.strictObject({
      minChangeMs: v.optional(described(nonNegative, 'A smaller change does not count as one.'), 20),
      minChangePercent: v.optional(described(nonNegative, 'Nor does one below this share of the mean before.'), 5),
      groupBy: v.optional(described(v.array(v.string()), 'Labels that make like-for-like groups. Chosen if left out.')),
    }),
    {},
  ),
  limits: v.optional(
    v.strictObject({
      nesting: limit('nesting', 1000, 'The most levels of JSON or protobuf inside one record.'),
      recordMiB: limit('recordMiB', 500, 'The largest span, HAR entry or protobuf message, in MiB.'),
      unpackedMiB: limit('unpackedMiB', 2 ** 30, 'The most that one compressed file may unpack to, in MiB.'),
      spans: limit('spans', 100_000_000, 'The most spans, HAR entries and beacons that one set may keep.'),
    }),
    {},
  ),
});

export type Config = v.InferOutput<typeof configSchema>;
export type SpanMeaning = (typeof SPAN_MEANINGS)[number];
export type EventMeaning = (typeof EVENT_MEANINGS)[number];
export type AttributeMeaning = (typeof ATTRIBUTE_MEANINGS)[number];
export type LabelRole = (typeof LABEL_ROLES)[number];
export type ServerTimingMeaning = (typeof SERVER_TIMING_MEANINGS)[number];

/** Whether the team says that an attribute is a label, and so may be shown. */
export const declaresLabel = (meaning: AttributeMeaning | undefined): boolean =>
  meaning !== undefined && ['label', 'traffic', 'release', 'place', 'outcome'].includes(meaning);

export const DEFAULT_CONFIG: Config = v.parse(configSchema, {});
