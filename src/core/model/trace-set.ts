import type { Config } from '../config/schema';
import type { Input, Problem } from '../store/types';
import type { RequestRecord } from './request';

export type MarkKey = 't0' | 't1' | 't2' | 't3' | 't4' | 't5' | 't6' | 't7';

/** What the files turned out to hold, for the Sources view. */
export interface Sources {
  readonly producers: readonly { readonly id: string; readonly title: string; readonly spans: number }[];
  /** How many model requests have each mark exactly, and how many only have a bound for it. */
  readonly marks: Readonly<Record<MarkKey, { readonly exact: number; readonly bounded: number }>>;
  /** HAR entries joined to a trace, by what joined them, and model requests of a HAR left without one. */
  readonly joins: {
    readonly traceparent: number;
    readonly requestId: number;
    readonly responseId: number;
    readonly unjoined: number;
  };
  /** Services whose spans fall outside their callers': the median shift that would put them inside. */
  readonly clockOffsets: readonly {
    readonly caller: string;
    readonly callee: string;
    readonly offsetMs: number;
    readonly requests: number;
  }[];
}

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
}
