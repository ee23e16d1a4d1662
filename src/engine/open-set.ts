/** From paths to a set of requests: the one way in for every front end. */
import { setImmediate } from 'node:timers/promises';
import type { Config } from '../core/config/schema';
import type { TraceSet } from '../core/model/trace-set';
import { digests } from '../core/producers';
import { buildSetInSteps } from '../core/requests';
import type { Input } from '../core/store/types';
import { findConfigFile, loadConfigFile } from './config-file';
import { readInput } from './input';

type ReadOptions = Omit<NonNullable<Parameters<typeof readInput>[1]>, 'digests' | 'limits'>;

export interface OpenOptions extends ReadOptions {
  /** Where this is left out, the nearest `ttft-lens.json` is used. */
  readonly config?: Config;
}

const TRACES_BETWEEN_PAUSES = 1000;

/** Pauses now and then, so that a cancellation gets through. */
export async function buildSetAsync(input: Input, config: Config, signal?: AbortSignal): Promise<TraceSet> {
  const steps = buildSetInSteps(input, config);
  for (let count = 1; ; count++) {
    const step = steps.next();
    if (step.done) return step.value;
    if (count % TRACES_BETWEEN_PAUSES !== 0) continue;
    await setImmediate();
    signal?.throwIfAborted();
  }
}

export async function openSet(paths: readonly string[], { config, ...options }: OpenOptions = {}): Promise<TraceSet> {
  const settings = config ?? (await loadConfigFile(await findConfigFile(paths)));
  return buildSetAsync(
    await readInput([...paths], { ...options, digests, limits: settings.limits }),
    settings,
    options.signal,
  );
}
