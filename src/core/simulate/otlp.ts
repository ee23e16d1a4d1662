/** Writes one trace as one line of OTLP JSON. */
import { otlpLine, otlpSpan, type SpanDraft, type Values } from '../formats/otlp/writing';
import type { Sampler } from './sampler';

/** A process, whose clock is off by `skewMs`. */
export interface Host {
  readonly resource: Values;
  readonly scope: string;
  readonly skewMs: number;
}

export class TraceWriter {
  private readonly traceId: string;
  private readonly spans = new Map<Host, object[]>();

  constructor(
    private readonly sampler: Sampler,
    private readonly originEpochMs: number,
  ) {
    this.traceId = sampler.hex(32);
  }

  /** Returns the span's id. */
  add(host: Host, span: SpanDraft): string {
    const spanId = this.sampler.hex(16);
    if (!this.spans.has(host)) this.spans.set(host, []);
    this.spans.get(host)!.push(otlpSpan(span, this.traceId, spanId, this.originEpochMs, host.skewMs));
    return spanId;
  }

  line(): string {
    return otlpLine(
      Array.from(this.spans, ([{ resource, scope }, spans]) => ({
        resource: { ...resource, 'ttft.simulated': true },
        scope,
        spans,
      })),
    );
  }
}
