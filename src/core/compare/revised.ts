import { lowerMs, type Measure } from '../model/measure';
import type { MetricKey, RequestRecord, Scope, Segment, SegmentKind, SliceKey } from '../model/request';
import { ledgerAt } from '../model/scopes';

interface Changes extends Partial<Pick<RequestRecord, 'index' | 'signal' | 'unresolvedMs'>> {
  readonly ledger?: readonly Segment[];
  /** The new headline, which is also the figure at its scope. */
  readonly ttft?: RequestRecord['ttft'];
}

/** What a record reads from its set's tables, and a plain copy would lose. */
class Revision {
  readonly #source: RequestRecord;
  readonly #ledger: Changes['ledger'];
  readonly #ttft: Changes['ttft'];

  constructor(source: RequestRecord, { ledger, ttft }: Changes) {
    this.#source = source;
    this.#ledger = ledger;
    this.#ttft = ttft;
  }

  get ledger(): readonly Segment[] {
    return this.#ledger ?? this.#source.ledger;
  }

  get ttft(): RequestRecord['ttft'] {
    return this.#ttft ?? this.#source.ttft;
  }

  get metrics(): RequestRecord['metrics'] {
    return { ...this.#source.metrics, ...(this.#ttft && { [this.#ttft.scope]: this.#ttft }) };
  }

  get slices(): RequestRecord['slices'] {
    return this.#source.slices;
  }

  metric(key: MetricKey): Measure {
    return key === this.#ttft?.scope ? this.#ttft : this.#source.metric(key);
  }

  slice(key: SliceKey): Measure {
    return this.#source.slice(key);
  }

  basis(key: MetricKey): Measure['basis'] {
    return this.metric(key).basis;
  }

  lowerMs(key: MetricKey): number | null {
    return lowerMs(this.metric(key));
  }

  exactMs(key: MetricKey): number | null {
    return this.metric(key).ms;
  }

  eachSegment(this: Revision & RequestRecord, scope: Scope, visit: (kind: SegmentKind, ms: number) => void): void {
    if (!this.#ledger) return this.#source.eachSegment(scope, visit);
    for (const segment of ledgerAt(this, scope)) visit(segment, segment.ms);
  }
}

/** The request as a comparison reads it. The set's own record stays as it is. */
export function revised(source: RequestRecord, changes: Changes): RequestRecord {
  const { index = source.index, signal = source.signal, unresolvedMs = source.unresolvedMs, ttft } = changes;
  const fields = { index, signal, unresolvedMs, scope: ttft?.scope ?? source.scope };
  return Object.assign(new Revision(source, changes), source, fields);
}
