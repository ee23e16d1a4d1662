/** The ledgers of many requests as one sparse table: a row for each request, a column for each step. */
import type { RequestRecord, Scope, Segment } from '../model/request';
import { sum } from '../stats/moments';
import { doubles, integers } from '../store/column';

/** What the segments of one column have in common. */
export type StepColumn = Pick<Segment, 'part' | 'label' | 'name' | 'service' | 'caller' | 'step' | 'slices'>;

export class StepTable {
  readonly steps: StepColumn[] = [];
  private readonly idsByLabel = new Map<string, number[]>();
  /** Row r's cells run from `starts[r]` to `starts[r + 1]`. */
  private readonly starts: Int32Array;
  private readonly cellSteps: Int32Array;
  private readonly cellMs: Float64Array;

  constructor(requests: readonly RequestRecord[], scope: Scope) {
    const [steps, times] = [integers(), doubles()];
    this.starts = new Int32Array(requests.length + 1);
    requests.forEach((request, row) => {
      for (const segment of request.ledger(scope)) {
        steps.push(this.idOf(segment));
        times.push(segment.ms);
      }
      this.starts[row + 1] = steps.length;
    });
    this.cellSteps = steps.toArray();
    this.cellMs = times.toArray();
  }

  /** Each step's weighted mean, counting 0 for a request without it. They add up to the mean wait. */
  means(weights: Float64Array): Float64Array {
    const means = new Float64Array(this.steps.length);
    const total = sum(weights);
    for (let row = 0; row < weights.length; row++) {
      const weight = weights[row]!;
      if (weight === 0) continue;
      for (let cell = this.starts[row]!; cell < this.starts[row + 1]!; cell++) {
        means[this.cellSteps[cell]!]! += (this.cellMs[cell]! * weight) / total;
      }
    }
    return means;
  }

  /** Each request's time in these steps together. */
  column(stepIds: readonly number[]): Float64Array {
    return this.fold(this.weightsOf(stepIds, 1), false);
  }

  /** Each request's longest segment in any other step. */
  longestOutside(stepIds: readonly number[]): Float64Array {
    return this.fold(this.weightsOf(stepIds, 0), true);
  }

  /** 1 or 0 for each step: `weight` for these, and the other for the rest. */
  private weightsOf(stepIds: readonly number[], weight: number): Float64Array {
    const weights = new Float64Array(this.steps.length).fill(1 - weight);
    for (const id of stepIds) weights[id] = weight;
    return weights;
  }

  private fold(weights: Float64Array, keepsLongest: boolean): Float64Array {
    const { starts, cellSteps, cellMs } = this;
    const values = new Float64Array(starts.length - 1);
    for (let row = 0, cell = 0; row < values.length; row++) {
      let value = 0;
      for (const end = starts[row + 1]!; cell < end; cell++) {
        const ms = weights[cellSteps[cell]!]! * cellMs[cell]!;
        value = keepsLongest ? (ms > value ? ms : value) : value + ms;
      }
      values[row] = value;
    }
    return values;
  }

  /** A step is in every slice that any of its segments may be in. */
  private widen(id: number, more: Segment['slices']): void {
    const key = this.steps[id]!;
    for (const slice of more) {
      if (!key.slices.includes(slice))
        this.steps[id] = { ...key, slices: [...new Set([...key.slices, ...more])].sort() };
    }
  }

  private idOf(segment: Segment): number {
    let ids = this.idsByLabel.get(segment.label);
    if (!ids) this.idsByLabel.set(segment.label, (ids = []));
    for (const id of ids) {
      const { part, service, step, slices } = this.steps[id]!;
      if (part !== segment.part || service !== segment.service || step !== segment.step) continue;
      if (slices !== segment.slices) this.widen(id, segment.slices);
      return id;
    }
    ids.push(this.steps.length);
    return this.steps.push(segment) - 1;
  }
}
