import { setImmediate, setTimeout } from 'node:timers/promises';

/** Long enough for a page to draw one answer and to send the quick queries that follow from it. */
const GRACE_MS = 100;

/**
 * A query cannot be stopped once it runs. So each waits for a turn of the event loop, in which a cancellation can
 * overtake it, and slow ones let the quick ones go first.
 */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();
  private lastQuickAt = 0;

  async take<Result>(slow: boolean, signal: AbortSignal, work: () => Result): Promise<Result> {
    if (slow) await this.untilQuiet(signal);
    const turn = this.last.then(async () => {
      await setImmediate();
      signal.throwIfAborted();
      const result = work();
      this.lastQuickAt = performance.now();
      // Wrapped, so that the next turn does not wait for a query that reads a file.
      return { result };
    });
    this.last = turn.catch(() => {});
    return (await turn).result;
  }

  private async untilQuiet(signal: AbortSignal): Promise<void> {
    for (let leftMs = GRACE_MS; leftMs > 0; leftMs = this.lastQuickAt + GRACE_MS - performance.now())
      await setTimeout(leftMs, undefined, { signal });
  }
}
