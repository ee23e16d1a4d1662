/** Writes one trace as one line of OTLP JSON. */
import type { Dice } from './dice';

export type Values = Readonly<Record<string, string | number | boolean | readonly number[] | undefined>>;

/** A process, whose clock is off by `skewMs`. */
export interface Host {
  readonly resource: Values;
  readonly scope: string;
  readonly skewMs: number;
}

export interface SpanDraft {
  readonly name: string;
  readonly kind?: keyof typeof KINDS;
  readonly parent?: string;
  readonly from: number;
  readonly to: number;
  readonly attributes?: Values;
  /** By name, the moment of each event that happened. */
  readonly events?: Readonly<Record<string, number | undefined>>;
  readonly failed?: boolean;
}

const KINDS = { internal: 1, server: 2, client: 3 };
const STATUS_ERROR = 2;

function anyValue(value: NonNullable<Values[string]>): object {
  if (typeof value === 'string') return { stringValue: value };
  if (typeof value === 'boolean') return { boolValue: value };
  if (typeof value !== 'number') return { arrayValue: { values: value.map((item) => ({ doubleValue: item })) } };
  return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: Number(value.toFixed(6)) };
}

const keyValues = (values: Values) =>
  Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [{ key, value: anyValue(value) }]));

export class TraceWriter {
  private readonly traceId: string;
  private readonly spans = new Map<Host, object[]>();

  constructor(
    private readonly dice: Dice,
    private readonly originEpochMs: number,
  ) {
    this.traceId = dice.hex(32);
  }

  /** Returns the span's id. */
  add(host: Host, span: SpanDraft): string {
    const nanos = (ms: number) => `${this.originEpochMs * 1000 + Math.round((ms + host.skewMs) * 1000)}000`;
    const events = Object.entries(span.events ?? {}).flatMap(([name, ms]) =>
      ms === undefined ? [] : [{ timeUnixNano: nanos(ms), name }],
    );
    const spanId = this.dice.hex(16);
    if (!this.spans.has(host)) this.spans.set(host, []);
    this.spans.get(host)!.push({
      traceId: this.traceId,
      spanId,
      parentSpanId: span.parent,
      name: span.name,
      kind: KINDS[span.kind ?? 'internal'],
      startTimeUnixNano: nanos(span.from),
      endTimeUnixNano: nanos(span.to),
      attributes: keyValues(span.attributes ?? {}),
      events: events.length > 0 ? events : undefined,
      status: span.failed ? { code: STATUS_ERROR } : {},
    });
    return spanId;
  }

  line(): string {
    const resourceSpans = Array.from(this.spans, ([host, spans]) => ({
      resource: { attributes: keyValues({ ...host.resource, 'ttft.simulated': true }) },
      scopeSpans: [{ scope: { name: host.scope }, spans }],
    }));
    return JSON.stringify({ resourceSpans });
  }
}
