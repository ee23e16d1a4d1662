/** The figures of a whole set's requests. As objects, they would be most of its memory, and slow to pass over. */
import { cached } from '../lists';
import type { Measure } from '../model/measure';
import { METRIC_KEYS, type MetricKey } from '../model/request';
import { doubles, integers, type Column } from '../store/column';

/** All of a measure but its numbers. */
type Kind = Pick<Measure, 'basis' | 'evidence' | 'missing'>;

const isOfKind = (measure: Measure, kind: Kind) =>
  measure.basis === kind.basis && measure.evidence === kind.evidence && measure.missing === kind.missing;

/** A column is only as long as the last row that has a value in it, and so takes no memory where none has. */
function pushAt(column: Column<Float64Array>, row: number, value: number): void {
  while (column.length < row) column.push(NaN);
  column.push(value);
}

/** One metric, with a row for each request. */
class MetricColumn {
  private readonly kinds: Kind[] = [];
  private readonly kindsByEvidence = new Map<string | undefined, number[]>();
  private readonly kind = integers();
  private readonly lowers = doubles();
  /** NaN stands for no maximum. */
  private readonly uppers = doubles();
  private lastKind = -1;

  add(measure: Measure): void {
    if (this.lastKind < 0 || !isOfKind(measure, this.kinds[this.lastKind]!)) this.lastKind = this.kindOf(measure);
    const row = this.kind.length;
    this.kind.push(this.lastKind);
    if (measure.basis === 'unknown') return;
    pushAt(this.lowers, row, measure.basis === 'bounded' ? measure.minMs : measure.ms);
    if (measure.basis === 'bounded') pushAt(this.uppers, row, measure.maxMs ?? NaN);
  }

  measure(row: number): Measure {
    const { basis, evidence, missing } = this.kinds[this.kind.get(row)]!;
    if (basis === 'unknown') return { basis, ms: null, missing };
    if (basis !== 'bounded') return { basis, ms: this.lowers.get(row), evidence };
    const maxMs = this.uppers.get(row);
    return {
      basis,
      ms: null,
      minMs: this.lowers.get(row),
      maxMs: Number.isNaN(maxMs) ? null : maxMs,
      evidence,
      missing,
    };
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
  private readonly columns = new Map(METRIC_KEYS.map((key) => [key, new MetricColumn()]));
  private rowCount = 0;

  /** Gives the new row. */
  add(metrics: Readonly<Record<MetricKey, Measure>>): number {
    for (const [key, column] of this.columns) column.add(metrics[key]);
    return this.rowCount++;
  }

  read(key: MetricKey, row: number): Measure {
    return this.columns.get(key)!.measure(row);
  }
}
