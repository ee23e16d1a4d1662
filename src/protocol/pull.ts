/** Fetching traces from a backend. Only the extension host makes these calls, never a page. */
import type { Text } from '../core/text/message';

export interface JaegerSearch {
  /** Of the query service: where its UI is. */
  readonly url: string;
  readonly service: string;
  readonly operation?: string;
  readonly tags: Readonly<Record<string, string>>;
  readonly sinceEpochMs: number;
  readonly untilEpochMs: number;
}

export interface Pulled {
  readonly traces: number;
  /** Each says what may be missing. */
  readonly warnings: readonly Text[];
}

export interface PullCalls {
  pull(params: { search: JaegerSearch; path: string; token: string | null }): Pulled;
  /** Makes `pull` fail now, and leave no file. */
  stopPulling(params: null): void;
}
