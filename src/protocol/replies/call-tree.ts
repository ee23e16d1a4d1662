/** Many requests' spans, merged. */
import type { SliceKey } from '../../core/model/request';
import type { Text } from '../../core/text/message';
import type { Rows } from './lists';

export interface CallTreeRow {
  /** Stands for the path of labels from the root. */
  readonly key: string;
  readonly depth: number;
  readonly name: Text;
  readonly service: string | null;
  readonly hasChildren: boolean;
  readonly collapsed: boolean;
  readonly slices: readonly SliceKey[];
  readonly requestShare: number;
  // Means over the requests that have it.
  readonly calls: number;
  readonly durationMs: number;
  readonly selfMs: number;
  // Means over all the requests, so that they add up.
  readonly ownCriticalMs: number;
  readonly criticalMs: number;
  /** The request in which it takes longest. */
  readonly worstRequestId: string;
}

export interface CallTree extends Rows<CallTreeRow> {
  readonly requests: number;
  /** Fewer than `requests` where the tree rests on an even sample. */
  readonly merged: number;
  readonly maxMs: number;
}
