/** OTLP JSON as the simulator and `measure` write it. */

export type Values = Readonly<Record<string, string | number | boolean | readonly number[] | undefined>>;

export interface SpanDraft {
  readonly name: string;
  readonly kind?: keyof typeof KINDS;
  readonly parent?: string;
  readonly startMs: number;
  readonly endMs: number;
  readonly attributes?: Values;
  /** By name, the moment of each event that happened. */
  readonly events?: Readonly<Record<string, number | undefined>>;
  readonly failed?: boolean;
}

const KINDS = { internal: 1, server: 2, client: 3, producer: 4, consumer: 5 };
const STATUS_ERROR = 2;

function anyValue(value: NonNullable<Values[string]>): object {
  if (typeof value === 'string') return { stringValue: value };
  if (typeof value === 'boolean') return { boolValue: value };
  if (typeof value !== 'number') return { arrayValue: { values: value.map((item) => ({ doubleValue: item })) } };
  return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: Number(value.toFixed(6)) };
}

export const keyValues = (values: Values) =>
  Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [{ key, value: anyValue(value) }]));

/** The draft's times are in ms from `originEpochMs`, on a clock that is off by `skewMs`. */
export function otlpSpan(span: SpanDraft, traceId: string, spanId: string, originEpochMs: number, skewMs = 0): object {
  const nanos = (ms: number) => `${Math.round(originEpochMs * 1000) + Math.round((ms + skewMs) * 1000)}000`;
  const events = Object.entries(span.events ?? {}).flatMap(([name, ms]) =>
    ms === undefined ? [] : [{ timeUnixNano: nanos(ms), name }],
  );
  return {
    traceId,
    spanId,
    parentSpanId: span.parent,
    name: span.name,
    kind: KINDS[span.kind ?? 'internal'],
    startTimeUnixNano: nanos(span.startMs),
    endTimeUnixNano: nanos(span.endMs),
    attributes: keyValues(span.attributes ?? {}),
    events: events.length > 0 ? events : undefined,
    status: span.failed ? { code: STATUS_ERROR } : {},
  };
}

export function otlpLine(groups: readonly { resource: Values; scope: string; spans: readonly object[] }[]): string {
  const resourceSpans = groups.map(({ resource, scope, spans }) => ({
    resource: { attributes: keyValues(resource) },
    scopeSpans: [{ scope: { name: scope }, spans }],
  }));
  return JSON.stringify({ resourceSpans });
}
