/** The messages of opentelemetry-proto, with the fields' names as OTLP JSON has them. */
import { memoized } from '../../text/memoized';
import { BYTES, FIXED32, FIXED64, tagOf, VARINT } from './wire';

/** The wire type of each scalar. A field of any other type is a message. */
const WIRE_TYPES = {
  string: BYTES,
  id: BYTES,
  bytes: BYTES,
  bool: VARINT,
  count: VARINT,
  int64: VARINT,
  flags: FIXED32,
  time: FIXED64,
  double: FIXED64,
  fixedInt: FIXED64,
  zigzag: VARINT,
  /** Lists of numbers, packed into one field. */
  doubles: BYTES,
  fixedInts: BYTES,
  counts: BYTES,
};

export type ScalarType = keyof typeof WIRE_TYPES;

const MESSAGES = {
  TracesData: { resourceSpans: [1, 'ResourceSpans', 'repeated'] },
  LogsData: { resourceLogs: [1, 'ResourceLogs', 'repeated'] },
  MetricsData: { resourceMetrics: [1, 'ResourceMetrics', 'repeated'] },
  ResourceSpans: { resource: [1, 'Resource'], scopeSpans: [2, 'ScopeSpans', 'repeated'], schemaUrl: [3, 'string'] },
  ResourceLogs: { resource: [1, 'Resource'], scopeLogs: [2, 'ScopeLogs', 'repeated'], schemaUrl: [3, 'string'] },
  ResourceMetrics: {
    resource: [1, 'Resource'],
    scopeMetrics: [2, 'ScopeMetrics', 'repeated'],
    schemaUrl: [3, 'string'],
  },
  ScopeSpans: { scope: [1, 'Scope'], spans: [2, 'Span', 'repeated'], schemaUrl: [3, 'string'] },
  ScopeLogs: { scope: [1, 'Scope'], logRecords: [2, 'LogRecord', 'repeated'], schemaUrl: [3, 'string'] },
  ScopeMetrics: { scope: [1, 'Scope'], metrics: [2, 'Metric', 'repeated'], schemaUrl: [3, 'string'] },
  Resource: { attributes: [1, 'KeyValue', 'repeated'], droppedAttributesCount: [2, 'count'] },
  Scope: {
    name: [1, 'string'],
    version: [2, 'string'],
    attributes: [3, 'KeyValue', 'repeated'],
    droppedAttributesCount: [4, 'count'],
  },
  Span: {
    traceId: [1, 'id'],
    spanId: [2, 'id'],
    traceState: [3, 'string'],
    parentSpanId: [4, 'id'],
    name: [5, 'string'],
    kind: [6, 'count'],
    startTimeUnixNano: [7, 'time'],
    endTimeUnixNano: [8, 'time'],
    attributes: [9, 'KeyValue', 'repeated'],
    droppedAttributesCount: [10, 'count'],
    events: [11, 'Event', 'repeated'],
    droppedEventsCount: [12, 'count'],
    links: [13, 'Link', 'repeated'],
    droppedLinksCount: [14, 'count'],
    status: [15, 'Status'],
    flags: [16, 'flags'],
  },
  Event: {
    timeUnixNano: [1, 'time'],
    name: [2, 'string'],
    attributes: [3, 'KeyValue', 'repeated'],
    droppedAttributesCount: [4, 'count'],
  },
  Link: {
    traceId: [1, 'id'],
    spanId: [2, 'id'],
    traceState: [3, 'string'],
    attributes: [4, 'KeyValue', 'repeated'],
    droppedAttributesCount: [5, 'count'],
    flags: [6, 'flags'],
  },
  Status: { message: [2, 'string'], code: [3, 'count'] },
  LogRecord: {
    timeUnixNano: [1, 'time'],
    severityNumber: [2, 'count'],
    severityText: [3, 'string'],
    body: [5, 'AnyValue'],
    attributes: [6, 'KeyValue', 'repeated'],
    droppedAttributesCount: [7, 'count'],
    flags: [8, 'flags'],
    traceId: [9, 'id'],
    spanId: [10, 'id'],
    observedTimeUnixNano: [11, 'time'],
    eventName: [12, 'string'],
  },
  Metric: {
    name: [1, 'string'],
    description: [2, 'string'],
    unit: [3, 'string'],
    gauge: [5, 'Gauge'],
    sum: [7, 'Sum'],
    histogram: [9, 'Histogram'],
    exponentialHistogram: [10, 'ExponentialHistogram'],
    summary: [11, 'Summary'],
  },
  Gauge: { dataPoints: [1, 'NumberPoint', 'repeated'] },
  Sum: { dataPoints: [1, 'NumberPoint', 'repeated'], aggregationTemporality: [2, 'count'], isMonotonic: [3, 'bool'] },
  Histogram: { dataPoints: [1, 'HistogramPoint', 'repeated'], aggregationTemporality: [2, 'count'] },
  ExponentialHistogram: { dataPoints: [1, 'ExponentialPoint', 'repeated'], aggregationTemporality: [2, 'count'] },
  Summary: { dataPoints: [1, 'SummaryPoint', 'repeated'] },
  NumberPoint: {
    startTimeUnixNano: [2, 'time'],
    timeUnixNano: [3, 'time'],
    asDouble: [4, 'double'],
    asInt: [6, 'fixedInt'],
    attributes: [7, 'KeyValue', 'repeated'],
    flags: [8, 'count'],
  },
  HistogramPoint: {
    startTimeUnixNano: [2, 'time'],
    timeUnixNano: [3, 'time'],
    count: [4, 'fixedInt'],
    sum: [5, 'double'],
    bucketCounts: [6, 'fixedInts'],
    explicitBounds: [7, 'doubles'],
    attributes: [9, 'KeyValue', 'repeated'],
    flags: [10, 'count'],
    min: [11, 'double'],
    max: [12, 'double'],
  },
  ExponentialPoint: {
    attributes: [1, 'KeyValue', 'repeated'],
    startTimeUnixNano: [2, 'time'],
    timeUnixNano: [3, 'time'],
    count: [4, 'fixedInt'],
    sum: [5, 'double'],
    scale: [6, 'zigzag'],
    zeroCount: [7, 'fixedInt'],
    positive: [8, 'Buckets'],
    negative: [9, 'Buckets'],
    flags: [10, 'count'],
    min: [12, 'double'],
    max: [13, 'double'],
  },
  Buckets: { offset: [1, 'zigzag'], bucketCounts: [2, 'counts'] },
  SummaryPoint: {
    startTimeUnixNano: [2, 'time'],
    timeUnixNano: [3, 'time'],
    count: [4, 'fixedInt'],
    sum: [5, 'double'],
    quantileValues: [6, 'Quantile', 'repeated'],
    attributes: [7, 'KeyValue', 'repeated'],
    flags: [8, 'count'],
  },
  Quantile: { quantile: [1, 'double'], value: [2, 'double'] },
  KeyValue: { key: [1, 'string'], value: [2, 'AnyValue'] },
  AnyValue: {
    stringValue: [1, 'string'],
    boolValue: [2, 'bool'],
    intValue: [3, 'int64'],
    doubleValue: [4, 'double'],
    arrayValue: [5, 'ArrayValue'],
    kvlistValue: [6, 'KeyValueList'],
    bytesValue: [7, 'bytes'],
  },
  ArrayValue: { values: [1, 'AnyValue', 'repeated'] },
  KeyValueList: { values: [1, 'KeyValue', 'repeated'] },
} satisfies Record<string, Record<string, FieldDefinition>>;

type FieldDefinition = [number: number, type: string, label?: 'repeated'];

export type MessageType = keyof typeof MESSAGES;

export interface Field {
  readonly name: string;
  readonly number: number;
  readonly tag: number;
  readonly type: ScalarType | MessageType;
  readonly isRepeated: boolean;
}

export const isScalarType = (type: string): type is ScalarType => type in WIRE_TYPES;

export const fieldsOf = memoized((message): readonly Field[] =>
  Object.entries<FieldDefinition>(MESSAGES[message as MessageType]).map(([name, [number, type, label]]) => ({
    name,
    number,
    tag: tagOf(number, isScalarType(type) ? WIRE_TYPES[type] : BYTES),
    type: type as Field['type'],
    isRepeated: label === 'repeated',
  })),
);

type Tags<Type extends MessageType> = Readonly<Record<keyof (typeof MESSAGES)[Type], number>>;

/** A message's tags by their field's name. */
export const tagsOf = <Type extends MessageType>(message: Type) =>
  Object.fromEntries(fieldsOf(message).map(({ name, tag }) => [name, tag])) as Tags<Type>;
