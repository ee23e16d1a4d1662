/**
 * The public contract of the JSON outputs, written apart from the code that makes them so that a rename there fails a
 * test. A later release may add fields and enum values, so objects are open and such values are plain strings.
 */
import { toJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';

const { array, boolean, literal, looseObject: object, nullable, number, optional, string } = v;

const oneOf = (...values: string[]) => v.pipe(string(), v.description(`So far one of: ${values.join(', ')}.`));
const all = <T extends v.GenericSchema>(keys: string[], schema: T) =>
  Object.fromEntries(keys.map((key) => [key, schema]));

const SCOPES = ['perceived', 'client', 'application', 'modelCall', 'engine', 'total'];
const scope = oneOf(...SCOPES);
const verdict = oneOf('regressed', 'improved', 'mix-shift', 'unchanged', 'inconclusive');
const milestone = oneOf('first-content', 'final-answer');
const result = oneOf('met', 'broken', 'undecided');
const interval = v.strictTuple([number(), number()]);

const provenance = { evidence: optional(string()), missing: optional(string()) };
const Measure = v.union([
  object({ basis: v.picklist(['measured', 'derived']), ms: number(), ...provenance }),
  object({ basis: literal('bounded'), ms: v.null(), minMs: number(), maxMs: nullable(number()), ...provenance }),
  object({ basis: literal('unknown'), ms: v.null(), ...provenance }),
]);
const Summary = object({ n: number(), ...all(['p50', 'p90', 'p95', 'p99', 'mean'], Measure) });
const Condition = object({
  key: string(),
  op: oneOf('=', '!=', '<', '<=', '>', '>='),
  value: v.union([string(), number()]),
});
const metricsOf = (schema: v.GenericSchema) => v.objectWithRest(all([...SCOPES, 'finalAnswer'], schema), schema);

const Sweep = object({
  ...all(['subject', 'holdsAt', 'brokenAt', 'verdict'], nullable(string())),
  budget: nullable(object({ metric: scope, ...all(['percentile', 'limitMs'], number()), isGuideline: boolean() })),
  notes: array(string()),
  levels: array(
    object({
      load: string(),
      ...all(['requests', 'failed'], number()),
      ...all(['rate', 'concurrency', 'p50Ms', 'p95Ms'], nullable(number())),
      result: nullable(result),
    }),
  ),
});

const Finding = object({
  id: string(),
  args: object({}),
  text: string(),
  title: optional(string()),
  requests: optional(object({ count: number(), firstIds: array(string()) })),
  snippet: optional(
    object({ language: string(), code: string(), probe: optional(oneOf('python', 'node', 'browser')) }),
  ),
});
const Hypothesis = object({
  ...Finding.entries,
  question: oneOf('tail', 'typical', 'change', 'streaming'),
  cause: string(),
  ...all(['subject', 'service'], nullable(string())),
  slices: array(string()),
  where: array(Condition),
  explainsMs: number(),
  intervalMs: nullable(interval),
  confidence: optional(number()),
  strength: oneOf('strong', 'moderate', 'weak'),
  ...all(['evidenceFor', 'evidenceAgainst'], array(Finding)),
});
const Diagnosis = object({
  ...all(['observations', 'missingEvidence', 'experiments', 'risks'], array(Finding)),
  hypotheses: array(Hypothesis),
});

const sample = optional(number());
const excerpt = { sample, since: optional(string()), until: optional(string()) };

const Input = object({
  files: array(object({ path: string(), format: string() })),
  ...all(['traces', 'spans', 'harEntries', 'requests', 'llmRequests'], number()),
  problems: array(object({ path: string(), message: string() })),
  simulated: boolean(),
  ...excerpt,
});

const Request = object({
  ...all(['id', 'name', 'firstContentSignal'], string()),
  ...all(['traceId', 'startTime', 'answeringRule'], nullable(string())),
  llm: boolean(),
  status: oneOf('ok', 'error', 'cancelled'),
  labels: v.record(string(), string()),
  ttft: v.intersect([Measure, object({ scope })]),
  unresolvedMs: number(),
  metrics: metricsOf(Measure),
  slices: object(all(['T1', 'T2', 'T3', 'T4', 'T5', 'T6'], Measure)),
  ledger: array(
    object({
      part: string(),
      label: string(),
      service: nullable(string()),
      slices: array(string()),
      ms: number(),
      evidence: string(),
    }),
  ),
  ...all(['inputTokens', 'outputTokens', 'outputTokensPerSecond'], nullable(number())),
  session: nullable(string()),
  turn: nullable(number()),
  ...all(['weight', 'rounds'], number()),
  isVoice: boolean(),
  openQuestions: array(oneOf('spoke-before-tool', 'which-call', 'start', 'queue-wait')),
});

const schemaVersion = literal(1);

export const OUTPUT_SCHEMAS = {
  request: object({ ...Request.entries, milestone, sample }),
  explanation: object({ schemaVersion, milestone, ...excerpt, request: Request, diagnosis: Diagnosis }),
  analysis: object({
    schemaVersion,
    milestone,
    input: Input,
    filter: optional(object({ text: string(), requests: number() })),
    ...all(['headline', 'summary'], string()),
    ttft: v.intersect([Summary, object({ scope })]),
    metrics: metricsOf(Summary),
    estimate: optional(object({ modelCallMs: number(), intervalMs: interval })),
    groupBy: optional(string()),
    groups: optional(
      array(
        object({
          value: nullable(string()),
          requests: number(),
          ttft: Summary,
          rank: nullable(number()),
          failed: number(),
        }),
      ),
    ),
    steps: array(
      object({
        label: string(),
        service: nullable(string()),
        slices: array(string()),
        time: Summary,
        ...all(['requests', 'savedMsIfFree'], number()),
        code: optional(object({ path: string(), line: nullable(number()), within: optional(string()) })),
      }),
    ),
    incidents: array(
      object({
        from: string(),
        ...all(['until', 'subject', 'service'], nullable(string())),
        where: array(Condition),
        ...all(['beforeMs', 'duringMs', 'requests'], number()),
        alongside: array(string()),
      }),
    ),
    sweeps: array(Sweep),
    series: array(
      object({
        name: string(),
        meaning: oneOf(
          'waiting',
          'running',
          'kv-cache',
          'preemptions',
          'prefix-cache',
          'event-loop-delay',
          'gc-pause',
          'pool-wait',
          'other',
        ),
        ...all(['points', 'max'], number()),
        unit: oneOf('requests', 'share', 'seconds', 'per-second', 'plain'),
        labels: v.record(string(), string()),
      }),
    ),
    engineQueue: optional(object({ meanMs: number(), intervalMs: interval, assumptions: array(string()) })),
    sources: object(all(['producers', 'marks', 'joins', 'clockOffsets'], v.union([array(v.unknown()), object({})]))),
    diagnosis: Diagnosis,
  }),
  comparison: object({
    schemaVersion,
    milestone,
    verdict,
    headline: string(),
    otherVerdicts: object(all(['timePerOutputToken', 'total'], verdict)),
    ...all(['hasRegression', 'isLowerBound', 'isInterleaved', 'isWeighted'], boolean()),
    ...all(['moreRequests', 'thresholdMs'], nullable(number())),
    confidence: number(),
    effect: nullable(
      object({ of: oneOf('mean', 'steps', 'typical', 'tail', 'cohort'), ms: number(), intervalMs: interval }),
    ),
    steps: array(
      object({
        label: string(),
        ...all(['service', 'beside'], nullable(string())),
        change: oneOf('added', 'removed', 'parallel', 'serial', 'slower', 'faster'),
        ...all(['beforeMs', 'afterMs', 'changeMs'], number()),
        intervalMs: interval,
        ...all(['afterFirstChunk', 'mayHoldContent'], boolean()),
      }),
    ),
    cautions: array(Finding),
    leftOutValues: array(string()),
    change: nullable(object({ scope, ...all(['totalMs', 'mixMs', 'likeForLikeMs'], number()), intervalMs: interval })),
    sides: object(all(['before', 'after'], object({ name: string(), requests: number(), input: Input }))),
    ...all(['figures', 'parts', 'groups', 'fairness'], array(object({}))),
    diagnosis: Diagnosis,
  }),
  'what-if': object({
    schemaVersion,
    milestone,
    input: Input,
    headline: string(),
    scope,
    ...all(['replayed', 'savedMs'], number()),
    ...all(['before', 'after'], Summary),
    intervalMs: nullable(interval),
    changes: array(object({ ...all(['text', 'flag'], string()), savedMs: number() })),
    reachesTarget: optional(boolean()),
    target: optional(object({ ...all(['ms', 'percentile', 'afterMs'], number()), floorMs: nullable(number()) })),
    ...all(['assumptions', 'experiments', 'risks'], array(Finding)),
  }),
  check: object({
    schemaVersion,
    milestone,
    result,
    sweeps: array(Sweep),
    unreadFiles: array(string()),
    isWeighted: boolean(),
    budgets: array(
      object({
        metric: string(),
        ...all(['percentile', 'limitMs'], number()),
        where: array(Condition),
        actual: Measure,
        intervalMs: v.strictTuple([nullable(number()), nullable(number())]),
        result,
        hours: array(object({ startTime: nullable(string()) })),
      }),
    ),
    input: Input,
  }),
};

const definitions = { Measure, Summary, Condition, Finding, Diagnosis, Input };

/** Each by the name of its file in `schemas/`. */
export const outputJsonSchemas = () =>
  Object.entries(OUTPUT_SCHEMAS).map(
    ([name, schema]) =>
      [`${name}.schema.json`, { title: `TTFT Lens ${name}`, ...toJsonSchema(schema, { definitions }) }] as const,
  );
