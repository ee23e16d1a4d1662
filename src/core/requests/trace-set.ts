import type { IdFolding } from './id-folding';
import type { Config } from '../config/schema';
import type { Input, Problem } from '../store/types';
import type { Milestone, RequestRecord } from '../model/request';
import type { Series } from '../model/series';
import type { Sources } from '../model/sources';
import type { PlacedTree } from './tree/placed-tree';

/** Files opened together, rebuilt into requests. */
export interface TraceSet {
  readonly input: Input;
  readonly config: Config;
  /** Where the waits of `requests` end. */
  readonly milestone: Milestone;
  /** By start time, then id. */
  readonly requests: readonly RequestRecord[];
  /** The metrics that were opened with the traces. */
  readonly series: readonly Series[];
  /** Those of reading, then those of rebuilding the trees. */
  readonly problems: readonly Problem[];
  readonly sources: Sources;
  /** The simulator wrote it, and every view says so. */
  readonly simulated: boolean;
  /** The ids that the set shows in its span names and routes. */
  readonly folding: IdFolding;
  /** In a `shareable` view: the labels whose values are stand-ins. */
  readonly maskedKeys?: ReadonlySet<string>;
  /** The same requests, in the same order, up to a milestone. One whose milestones are the same is one record in both. */
  at(milestone: Milestone): TraceSet;
  /** A set keeps no trees, so this builds the request's again. */
  treeOf(request: RequestRecord): PlacedTree;
}
