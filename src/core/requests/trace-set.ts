import type { Config } from '../config/schema';
import type { Input, Problem } from '../store/types';
import type { RequestRecord } from '../model/request';
import type { Sources } from '../model/sources';
import type { PlacedTree } from './tree/placed-tree';

/** Files opened together, rebuilt into requests. */
export interface TraceSet {
  readonly input: Input;
  readonly config: Config;
  /** By start time, then id. */
  readonly requests: readonly RequestRecord[];
  /** Those of reading, then those of rebuilding the trees. */
  readonly problems: readonly Problem[];
  readonly sources: Sources;
  /** The simulator wrote it, and every view says so. */
  readonly simulated: boolean;
  /** A set keeps no trees, so this builds the request's again. */
  treeOf(request: RequestRecord): PlacedTree;
}
