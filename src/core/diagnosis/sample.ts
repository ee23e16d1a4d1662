/** The requests under diagnosis, as columns. Everything is in time order, and a "row" is a place in that order. */
import type { Config } from '../config/schema';
import { isMost } from '../lists';
import type { RequestRecord, Scope } from '../model/request';
import type { Series } from '../model/series';
import { ofTheirModels } from '../series/choose';
import { overlaps, stretchOf } from '../series/overlap';
import { knownWaitMs, lacksFirstContent } from '../stats/cohorts';
import { inFlightAtStart, recentArrivals } from '../stats/in-flight';
import { thinned, weightedMean } from '../stats/moments';
import { median, weightedPercentiles } from '../stats/percentile';
import { weightsOf } from '../stats/weights';
import { labelColumns, type LabelColumn } from './cohorts/label-columns';
import type { EngineTraffic } from './series/calls';
import { estimateQueue, type QueueEstimate } from './series/engine-queue';
import { StepTable } from './step-table';

/** The set that the requests are from. Its requests are all that the service was doing, whatever the filter. */
export interface Traffic extends EngineTraffic {
  readonly config: Config;
}

export class Sample {
  readonly waitMs: Float64Array;
  /** How many requests each one stands for. */
  readonly weights: Float64Array;
  /** The median wait. */
  readonly usualMs: number;
  readonly table: StepTable;
  /** First content is not recorded, so the ledgers end early. */
  readonly lacksFirstContent: boolean;
  /** Most ledgers end at a chunk that may hold no text. */
  readonly endsAtFirstChunk: boolean;
  private readonly memory = new Map<string, unknown>();

  /** `requests` all have the scope (see `comparable`). */
  constructor(
    readonly requests: readonly RequestRecord[],
    readonly scope: Scope,
    readonly traffic: Traffic,
  ) {
    this.waitMs = this.column((request) => knownWaitMs(request, scope));
    this.weights = weightsOf(requests);
    this.usualMs = weightedPercentiles(this.waitMs, this.weights, [50])[0]!;
    this.table = new StepTable(requests, scope);
    this.lacksFirstContent = requests.length > 0 && lacksFirstContent(requests[0]!);
    this.endsAtFirstChunk = isMost(requests, ({ signal }) => signal === 'first-chunk');
  }

  /** Some waits are only lower bounds, so a share of their sum is no share of the wait. */
  get isLowerBound(): boolean {
    const hasBounds = () => this.requests.some((request) => request.metric(this.scope).ms === null);
    return this.lacksFirstContent || this.endsAtFirstChunk || this.once('hasBounds', hasBounds);
  }

  get documentCounts(): Float64Array {
    return this.once('documentCounts', () => this.column((request) => request.documentCount));
  }

  get labels(): readonly LabelColumn[] {
    return this.once('labels', () => labelColumns(this.requests, this.traffic.config));
  }

  /** Those that were recorded while these requests ran, but not those of other models. */
  get series(): readonly Series[] {
    return this.once('series', () => {
      const stretch = this.traffic.series.length > 0 && stretchOf(this.requests);
      return stretch
        ? ofTheirModels(
            this.traffic.series.filter((one) => overlaps(one, stretch)),
            this.requests,
          )
        : [];
    });
  }

  private get queueReading() {
    return this.once('queueReading', () => estimateQueue(this.requests, this.traffic));
  }

  get engineQueue(): QueueEstimate | null {
    return this.queueReading === 'untraced' ? null : this.queueReading;
  }

  get hasUntracedQueue(): boolean {
    return this.queueReading === 'untraced';
  }

  get inFlight(): Float64Array {
    return this.once('inFlight', () => inFlightAtStart(this.requests, this.competitors));
  }

  /** Requests that started within two usual request lengths before each one. */
  get arrivals(): Float64Array {
    return this.once('arrivals', () => {
      const lengthMs = median(this.column((request) => knownWaitMs(request, 'total')));
      return recentArrivals(this.requests, 2 * lengthMs, this.competitors);
    });
  }

  /** NaN where the request has no value. */
  column(valueOf: (request: RequestRecord) => number | boolean | null | undefined): Float64Array {
    const { requests } = this;
    const values = new Float64Array(requests.length);
    for (let row = 0; row < requests.length; row++) values[row] = +(valueOf(requests[row]!) ?? NaN);
    return values;
  }

  /** The mean of a column over the rows that pass, each counting for the requests that it stands for. */
  meanWhere(values: ArrayLike<number>, passes: (row: number) => unknown = () => true): number {
    return weightedMean(
      values,
      this.weights.map((weight, row) => (passes(row) ? weight : 0)),
    );
  }

  rowsWhere(passes: (row: number) => unknown): number[] {
    const rows: number[] = [];
    for (let row = 0; row < this.requests.length; row++) if (passes(row)) rows.push(row);
    return rows;
  }

  where(passes: (row: number) => unknown): RequestRecord[] {
    const { requests } = this;
    const kept: RequestRecord[] = [];
    for (let row = 0; row < requests.length; row++) if (passes(row)) kept.push(requests[row]!);
    return kept;
  }

  at(rows: readonly number[]): RequestRecord[] {
    return rows.map((row) => this.requests[row]!);
  }

  /** Keeps what several hypotheses need. */
  once<T>(key: string, compute: () => T): T {
    if (!this.memory.has(key)) this.memory.set(key, compute());
    return this.memory.get(key) as T;
  }

  private get competitors(): readonly RequestRecord[] {
    const { requests } = this.traffic;
    return this.scope === 'total' ? requests : requests.filter((request) => request.llm);
  }
}

/** The median of what these requests record, or null if none does. */
export function medianOf(
  requests: readonly RequestRecord[],
  valueOf: (request: RequestRecord) => number | null | undefined,
) {
  const values = thinned(requests)
    .map(valueOf)
    .filter((value) => value != null);
  return values.length > 0 ? median(values) : null;
}
