/** Fetching traces or metrics from a store. Only the extension host makes these calls, never a page. */
import type { Excerpt } from '../core/model/excerpt';
import type { Text } from '../core/text/message';

export const STORE_NAMES = ['jaeger', 'tempo', 'langfuse', 'clickhouse', 'prometheus'] as const;
export type StoreName = (typeof STORE_NAMES)[number];

export interface TimeRange {
  readonly sinceEpochMs: number;
  readonly untilEpochMs: number;
}

/** It holds no secret. Not every store takes every field: `STORE_SETTINGS` says which. */
export interface Search extends TimeRange {
  readonly store: StoreName;
  readonly url: string;
  /** Makes the token a password. */
  readonly user?: string;
  readonly tenant?: string;
  readonly service?: string;
  readonly operation?: string;
  readonly tags: Readonly<Record<string, string>>;
  /** TraceQL or PromQL. */
  readonly queries?: readonly string[];
  readonly table?: string;
  /** The share of the traces, chosen by id. */
  readonly sample?: number;
  /** The most traces to save. */
  readonly limit?: number;
  readonly withPrompts?: boolean;
  /** How far around the range to look for the rest of a trace, in a store of loose spans. */
  readonly marginMs?: number;
  /** Between the points of a PromQL expression. */
  readonly stepMs?: number;
}

export interface Pulled {
  /** Of traces, or of series. */
  readonly count: number;
  /** Each says what may be missing. */
  readonly warnings: readonly Text[];
  /** Where the pull ended early: why, and the other file that holds what had come by then. */
  readonly failure?: { readonly cause: Text; readonly keptPath: string };
}

export interface PullCalls {
  pull(params: { search: Search; path: string; token: string | null }): Pulled;
  /** Ends `pull` now. */
  stopPulling(params: null): void;
  timeOfTraces(params: { paths: readonly string[]; excerpt: Excerpt }): TimeRange;
}
