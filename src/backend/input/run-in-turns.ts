import { setImmediate } from 'node:timers/promises';

/** The longest stretch of work before the event loop gets a turn. */
const TURN_MS = 15;

export interface TurnOptions {
  readonly signal?: AbortSignal;
  /** Called between turns. What it throws stops the work. */
  onPause?(): void;
}

/** Runs long work with pauses, so that a cancellation gets through. */
export async function runInTurns<Result>(
  work: Generator<void, Result>,
  { signal, onPause }: TurnOptions,
): Promise<Result> {
  for (let turnStart = performance.now(); ;) {
    signal?.throwIfAborted();
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() - turnStart < TURN_MS) continue;
    onPause?.();
    await setImmediate();
    turnStart = performance.now();
  }
}
