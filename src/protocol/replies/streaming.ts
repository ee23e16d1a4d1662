/** What follows the first token. */
import type { Measure } from '../../core/model/measure';
import type { MetricKey } from '../../core/model/request';
import type { Axis, Bin } from '../../core/views/axes';
import type { Range } from '../view-state';
import type { MetricRow } from './overview';

export interface Streaming {
  readonly requests: number;
  readonly metrics: readonly MetricRow[];
  /** The median, and the slowest 5% where there are enough answers to have one. */
  readonly tokensPerSecond: { readonly known: number; readonly p50: number; readonly p5: number | null } | null;
  readonly gaps: { readonly axis: Axis; readonly bins: readonly Bin[]; readonly requests: number } | null;
}

export interface ChunkLine {
  readonly seenAt: 'model-call' | 'server' | 'client';
  readonly evidence: string;
  readonly chunks: number;
  readonly lengthMs: number;
  /** Thinned where they are more than pixels. */
  readonly offsetsMs: readonly number[];
  readonly stallsMs: readonly Range[];
}

export interface RequestStream {
  readonly outputTokens: number | null;
  readonly metrics: readonly { readonly metric: MetricKey; readonly measure: Measure }[];
  readonly lines: readonly ChunkLine[];
  readonly isLoadTest: boolean;
}
