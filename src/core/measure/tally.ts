import { present } from '../lists';
import { joined, message, type Text } from '../text/message';

/** How a run stands. */
export interface Tally {
  /** Requests that have ended, and all that the plan holds. Both count the warm-up. */
  done: number;
  readonly total: number;
  /** Of those that have ended. */
  failed: number;
  /** Requests in the file, and those of them that came to their end. */
  recorded: number;
  succeeded: number;
  /** The names of the arms that have a request in the file, the baseline first. */
  arms: string[];
  /** How many of the recorded requests failed in each way. */
  readonly failures: Record<string, number>;
  /** The first failure that had a cause to name, in words. */
  firstFailure?: Text;
  /** Replies that came to their end with no text: after reasoning or a tool call, or with no output at all. */
  readonly withoutText: { afterOtherOutput: number; empty: number };
}

export const progressText = ({ done, total, failed }: Tally): Text =>
  message('{done} of {total} done, {failed} failed', { done, total, failed });

/** What kept requests from being timed to their first content, if anything did. */
export function failuresText({ failures, firstFailure, withoutText, recorded: total }: Tally): Text | undefined {
  const kinds = Object.entries(failures).map(([type, count]) => `${count} × ${type}`);
  const sentences = present([
    kinds.length > 0 && message('Some requests failed: {kinds}.', { kinds: kinds.join(', ') }),
    firstFailure,
    withoutText.afterOtherOutput > 0 &&
      message(
        '{count} of {total} replies held only reasoning or a tool call, so their first text was not timed. If the model reasons, raise the output cap (--max-tokens).',
        { count: withoutText.afterOtherOutput, total },
      ),
    withoutText.empty > 0 &&
      message('{count} of {total} replies held no text, so only their first chunk was timed.', {
        count: withoutText.empty,
        total,
      }),
  ]);
  return sentences.length > 0 ? joined(sentences) : undefined;
}
