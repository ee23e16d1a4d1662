import { setImmediate } from 'node:timers/promises';

/** The longest stretch of work before the event loop runs again: about one frame. */
const TIME_SLICE_MS = 15;

export interface YieldOptions {
  readonly signal?: AbortSignal;
  /** Called between time slices. What it throws stops the work. */
  onPause?(): void;
}

/** Runs long work with pauses, so that a cancellation gets through. */
export async function runYielding<Result>(
  work: Generator<void, Result>,
  { signal, onPause }: YieldOptions,
): Promise<Result> {
  for (let sliceStartMs = performance.now(); ;) {
    signal?.throwIfAborted();
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() - sliceStartMs < TIME_SLICE_MS) continue;
    onPause?.();
    await setImmediate();
    sliceStartMs = performance.now();
  }
}
