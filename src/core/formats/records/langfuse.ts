/**
 * Langfuse: one trace from the UI or the API, and observation rows from a table export, blob storage or API pages.
 * Attributes get the names that its SDK writes over OTLP.
 */
import {
  asJsonText,
  asNumber,
  asObject,
  asObjects,
  asText,
  isObject,
  unwrapJson,
  type JsonObject,
} from '../json/values';
import { fromAnyValue } from '../otlp/json-attributes';
import { momentToNanos } from '../time';
import type { Envelope } from './envelope';
import type { RecordFormat } from './format';
import { mapValues, restoreType } from './tags';
import type { RecordWriter } from './writer';

interface Observed {
  readonly handle: number;
  readonly id: string;
  readonly isRoot: boolean;
  readonly hasResource: boolean;
}

/** The Python SDK and blob storage write snake case. */
const inCamelCase = (row: JsonObject): JsonObject =>
  Object.fromEntries(
    Object.entries(row).map(([key, value]) => [
      key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase()),
      value,
    ]),
  );

const nonEmpty = (value: unknown): string | undefined => {
  const text = asJsonText(value);
  return text === '' || text === '{}' || text === '[]' ? undefined : text;
};

/** Langfuse keeps OpenTelemetry's attributes as strings, and some, such as 0, still in their OTLP wrapping. */
const restoreAttribute = (value: unknown): unknown =>
  /^\{"(int|double|bool)Value":/.test(asText(value)) ? (fromAnyValue(unwrapJson(value)) ?? value) : restoreType(value);

/** The original attributes, resource and scope are nested in the metadata, or flattened into its keys. */
export function readMetadata(row: JsonObject) {
  const metadata = asObject(unwrapJson(row.metadata));
  const entries = Object.entries(metadata);
  const section = (name: string): JsonObject => {
    const flat = entries
      .filter(([key]) => key.startsWith(`${name}.`))
      .map(([key, value]) => [key.slice(name.length + 1), value]);
    return { ...asObject(unwrapJson(metadata[name])), ...Object.fromEntries(flat) };
  };
  const own = entries.filter(([key]) => !/^(attributes|resourceAttributes|scope)(\.|$)/.test(key));
  return {
    attributes: section('attributes'),
    resource: section('resourceAttributes'),
    scope: section('scope'),
    own: mapValues(Object.fromEntries(own), asJsonText),
  };
}

function readUsage(row: JsonObject): string | undefined {
  const details = nonEmpty(row.usageDetails) ?? nonEmpty(row.providedUsageDetails);
  if (details) return details;
  // Older exports write 0 for a count that was not recorded.
  const usage = asObject(row.usage);
  const input = asNumber(usage.input ?? row.inputUsage ?? row.promptTokens) || undefined;
  const output = asNumber(usage.output ?? row.outputUsage ?? row.completionTokens) || undefined;
  return nonEmpty({ input, output });
}

/** ISO text, with the zone that blob storage leaves out. */
function readCompletionStart({ completionStartTime }: JsonObject): string | undefined {
  const epochNs = momentToNanos(completionStartTime);
  const date = new Date(Number((epochNs ?? 0n) / 1_000_000n));
  if (!epochNs || epochNs < 0n || Number.isNaN(date.getTime())) return undefined;
  const finer = String(epochNs % 1_000_000n)
    .padStart(6, '0')
    .replace(/(000)+$/, '');
  return date.toISOString().replace('Z', `${finer}Z`);
}

/** `scores` is a list of score objects, or in a table export a map from name to values. */
function readScores(scores: unknown, isWanted: (score: JsonObject) => boolean = () => true): JsonObject {
  const listed = isObject(scores)
    ? Object.entries(scores).map(([name, values]) => ({ name, value: Array.isArray(values) ? values[0] : values }))
    : asObjects(scores).map(inCamelCase);
  const numeric = (listed as JsonObject[]).filter(
    (score) => asNumber(score.value) !== undefined && score.dataType !== 'CATEGORICAL',
  );
  return Object.fromEntries(
    numeric.filter(isWanted).map((score) => [`langfuse.score.${asText(score.name)}`, asNumber(score.value)]),
  );
}

/** A table export has a column for each score, which is the only kind to hold a list of numbers. */
const scoreColumns = (row: JsonObject): JsonObject =>
  Object.fromEntries(
    Object.entries(row).filter(
      ([name, values]) =>
        name !== 'input' && name !== 'output' && Array.isArray(values) && typeof values[0] === 'number',
    ),
  );

const readContext = (row: JsonObject): JsonObject => ({
  'langfuse.environment': nonEmpty(row.environment),
  'langfuse.release': nonEmpty(row.release),
  'langfuse.version': nonEmpty(row.version),
  'session.id': nonEmpty(row.sessionId),
  'user.id': nonEmpty(row.userId),
});

const readAttributes = (row: JsonObject): JsonObject => ({
  'langfuse.observation.type': asText(row.type).toLowerCase(),
  'langfuse.observation.level': row.level === 'DEFAULT' ? undefined : nonEmpty(row.level),
  'langfuse.observation.completion_start_time': readCompletionStart(row),
  'langfuse.observation.model.name': nonEmpty(row.model) ?? nonEmpty(row.providedModelName),
  'langfuse.observation.model.parameters': nonEmpty(row.modelParameters),
  'langfuse.observation.usage_details': readUsage(row),
  'langfuse.observation.input': nonEmpty(row.input),
  'langfuse.observation.output': nonEmpty(row.output),
  'langfuse.observation.prompt.name': nonEmpty(row.promptName),
  'langfuse.observation.prompt.version': asNumber(row.promptVersion),
  'langfuse.trace.name': nonEmpty(row.traceName),
  ...readContext(row),
  ...readScores(row.scores),
});

/** What the trace says of its observations. It may be written after them. */
function applyTrace(observations: Observed[], { fields }: Envelope, out: RecordWriter): void {
  const trace = inCamelCase(isObject(fields.trace) ? fields.trace : fields);
  const resource = out.resource(readMetadata(trace).resource);
  const scores = trace.scores ?? fields.scores;
  const scoredIds = new Set(asObjects(scores).map((score) => asText(inCamelCase(score).observationId)));
  const ofRoots = {
    ...readContext(trace),
    'langfuse.trace.name': nonEmpty(trace.name),
    'langfuse.trace.input': nonEmpty(trace.input),
    'langfuse.trace.output': nonEmpty(trace.output),
    ...readScores(scores, (score) => !score.observationId),
  };
  for (const { handle, id, isRoot, hasResource } of observations) {
    if (!hasResource) out.setResource(handle, resource);
    if (scoredIds.has(id))
      out.amend(
        handle,
        readScores(scores, (score) => score.observationId === id),
      );
    if (isRoot) out.amend(handle, ofRoots);
  }
}

function readObservation(written: JsonObject, out: RecordWriter, envelope: Envelope): void {
  const row = inCamelCase(written);
  const { attributes, resource, scope, own } = readMetadata(row);
  const startNs = momentToNanos(row.startTime);
  const [id, parentId] = [asText(row.id), asText(row.parentObservationId)];
  const known = Object.entries(readAttributes(row)).filter(([, value]) => value !== undefined);
  const handle = out.add({
    traceId: asText(row.traceId),
    id,
    parentId,
    // The UI's download lists the observations a second time, inside `trace`.
    expectedCopy: envelope.key === 'trace',
    name: asText(row.name),
    failed: row.level === 'ERROR',
    statusMessage: asText(row.statusMessage),
    startNs,
    endNs: momentToNanos(row.endTime) ?? (row.type === 'EVENT' ? startNs : undefined),
    attributes: {
      ...mapValues(attributes, restoreAttribute),
      ...readScores(scoreColumns(written)),
      ...Object.fromEntries(known),
      'langfuse.observation.metadata': own,
    },
    resource,
    scope: { name: asText(scope.name), version: asText(scope.version) },
  });
  envelope.defer(applyTrace, { handle, id, isRoot: !parentId, hasResource: Object.keys(resource).length > 0 }, out);
}

const hasEither = (row: JsonObject, camel: string, snake: string): boolean => camel in row || snake in row;

const isObservation = (row: JsonObject): boolean =>
  'id' in row &&
  // Its first table of generations had no type.
  ('type' in row || ('traceName' in row && 'timeToFirstToken' in row)) &&
  hasEither(row, 'traceId', 'trace_id') &&
  hasEither(row, 'startTime', 'start_time') &&
  // Other tools' rows have these four as well, but their own word for a parent.
  !hasEither(row, 'parentId', 'parent_id') &&
  !hasEither(row, 'parentSpanId', 'parent_span_id');

const isTrace = (row: JsonObject): boolean =>
  'id' in row &&
  'timestamp' in row &&
  !hasEither(row, 'traceId', 'trace_id') &&
  ('bookmarked' in row ||
    'observations' in row ||
    'htmlPath' in row ||
    ('tags' in row && hasEither(row, 'sessionId', 'session_id')));

export const langfuse: RecordFormat = {
  name: 'langfuse',
  containers: ['data', 'trace', 'observations'],
  recognises: (record) => isObservation(record) || isTrace(record) || isTrace(asObject(record.trace)),
  read: (record, out, envelope) =>
    isObservation(record) ? readObservation(record, out, envelope) : out.note('langfuseTraces'),
};
