/** The figures of a whole set's requests. As objects, they would be most of its memory, and slow to pass over. */
import { cached } from '../lists';
import { lowerMs, upperMs, type Measure } from '../model/measure';
import { METRIC_KEYS, type MetricKey } from '../model/request';

const PAGE_BITS = 10;
const PAGE_MASK = (1 << PAGE_BITS) - 1;

/** All of a measure but its numbers. */
type Kind = Pick<Measure, 'basis' | 'evidence' | 'missing'>;

const isOfKind = (measure: Measure, kind: Kind) =>
  measure.basis === kind.basis && measure.evidence === kind.evidence && measure.missing === kind.missing;

/** One metric, with a row for each request. */
class MetricColumn {
  private readonly kinds: Kind[] = [];
  private readonly kindsByEvidence = new Map<string | undefined, number[]>();
  /** For each row its kind, its least and its most. NaN stands for null. */
  private readonly cells: Float64Array[] = [];
  private lastKind = -1;

  set(row: number, measure: Measure): void {
    if (this.lastKind < 0 || !isOfKind(measure, this.kinds[this.lastKind]!)) this.lastKind = this.kindOf(measure);
    const page = (this.cells[row >>> PAGE_BITS] ??= new Float64Array(3 << PAGE_BITS));
    const at = 3 * (row & PAGE_MASK);
    page[at] = this.lastKind;
    page[at + 1] = lowerMs(measure) ?? NaN;
    page[at + 2] = upperMs(measure) ?? NaN;
  }

  measure(row: number): Measure {
    const { basis, evidence, missing } = this.kinds[this.cell(row, 0)]!;
    if (basis === 'unknown') return { basis, ms: null, missing };
    if (basis !== 'bounded') return { basis, ms: this.cell(row, 1), evidence };
    const maxMs = this.cell(row, 2);
    return { basis, ms: null, minMs: this.cell(row, 1), maxMs: Number.isNaN(maxMs) ? null : maxMs, evidence, missing };
  }

  basis(row: number): Measure['basis'] {
    return this.kinds[this.cell(row, 0)]!.basis;
  }

  lowerMs(row: number): number | null {
    const ms = this.cell(row, 1);
    return Number.isNaN(ms) ? null : ms;
  }

  private cell(row: number, place: number): number {
    return this.cells[row >>> PAGE_BITS]![3 * (row & PAGE_MASK) + place]!;
  }

  private kindOf(measure: Measure): number {
    const { basis, evidence, missing } = measure;
    const ids = cached(this.kindsByEvidence, evidence, () => []);
    const known = ids.find((id) => isOfKind(measure, this.kinds[id]!));
    if (known !== undefined) return known;
    ids.push(this.kinds.length);
    return this.kinds.push({ basis, evidence, missing }) - 1;
  }
}

export class MetricTable {
  private readonly columns = METRIC_KEYS.map(() => new MetricColumn());
  private rowCount = 0;

  /** Gives the new row. */
  add(metrics: Readonly<Record<MetricKey, Measure>>): number {
    for (const key in metrics) this.column(key as MetricKey).set(this.rowCount, metrics[key as MetricKey]);
    return this.rowCount++;
  }

  column(key: MetricKey): MetricColumn {
    // Comparing a few interned strings is quicker than any lookup by key.
    let at = 0;
    while (METRIC_KEYS[at] !== key) at++;
    return this.columns[at]!;
  }
}
