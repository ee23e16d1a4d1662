/** From a store of spans to requests with their ledgers. */
import { DEFAULT_CONFIG, type Config } from '../config/schema';
import type { RequestRecord } from '../model/request';
import type { Timeline } from '../model/timeline';
import type { Input } from '../store/types';
import { readRequest } from './readings';
import { SetBuilder } from './set-builder';
import { layOut } from './timeline';
import type { TraceSet } from './trace-set';

/**
 * Yields now and then, so that a caller can report progress and stop. Where the input has only grown since the set
 * `earlier`, the new set takes over its unchanged requests and replaces it.
 */
export function buildSetInSteps(
  input: Input,
  config: Config = DEFAULT_CONFIG,
  earlier?: TraceSet,
): Generator<void, TraceSet> {
  const builder = earlier && 'builder' in earlier ? earlier.builder : undefined;
  return (builder instanceof SetBuilder && builder.canContinue(input, config) ? builder : new SetBuilder(config)).build(
    input,
  );
}

export function buildSet(input: Input, config: Config = DEFAULT_CONFIG): TraceSet {
  const steps = buildSetInSteps(input, config);
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** One request laid out for drawing, up to the set's milestone. */
export function timelineOf({ folding, ...set }: TraceSet, request: RequestRecord): Timeline {
  const readings = readRequest(set.treeOf(request), set.config);
  return layOut(readings[set.milestone].earliest, readings.loop, folding);
}
