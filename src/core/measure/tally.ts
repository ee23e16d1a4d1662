import { t } from '../text/translate';

/** How a run stands. */
export interface Tally {
  /** Requests that have ended, and all that the plan holds. Both count the warm-up. */
  done: number;
  readonly total: number;
  /** Requests in the file, and those of them that came to their end. */
  recorded: number;
  succeeded: number;
  /** The names of the arms that have a request in the file, the baseline first. */
  arms: string[];
  /** How many of the recorded requests failed in each way. */
  readonly failures: Record<string, number>;
  /** The first failure that had a cause to name, in words. */
  firstFailure?: string;
}

export function failuresText({ failures, firstFailure }: Tally): string | undefined {
  const kinds = Object.entries(failures).map(([type, count]) => `${count} × ${type}`);
  if (kinds.length === 0) return undefined;
  return [t('Some requests failed: {kinds}.', { kinds: kinds.join(', ') }), firstFailure ?? []].flat().join(' ');
}
