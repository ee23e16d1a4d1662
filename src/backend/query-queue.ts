import { setImmediate, setTimeout } from 'node:timers/promises';

/** Long enough for a page to draw one answer and to send the quick queries that follow from it. */
const GRACE_MS = 100;

/**
 * A query cannot be stopped once it runs. So each waits for one pass of the event loop, in which a cancellation can
 * overtake it, and slow ones let the quick ones go first.
 */
export class QueryQueue {
  private last: Promise<unknown> = Promise.resolve();
  private lastQuickAt = 0;

  async run<Result>(slow: boolean, signal: AbortSignal, work: () => Result): Promise<Result> {
    if (slow) await this.untilQuiet(signal);
    const started = this.last.then(async () => {
      await setImmediate();
      signal.throwIfAborted();
      const result = work();
      this.lastQuickAt = performance.now();
      // Wrapped, so that the next query does not wait for one that reads a file.
      return { result };
    });
    this.last = started.catch(() => {});
    return (await started).result;
  }

  private async untilQuiet(signal: AbortSignal): Promise<void> {
    for (let leftMs = GRACE_MS; leftMs > 0; leftMs = this.lastQuickAt + GRACE_MS - performance.now())
      await setTimeout(leftMs, undefined, { signal });
  }
}
