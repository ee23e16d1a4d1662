/** From paths to a set of requests: the one way in for every front end. */
import type { Config } from '../core/config/schema';
import type { TraceSet } from '../core/requests/trace-set';
import { digests } from '../core/producers';
import { buildSetInSteps } from '../core/requests';
import { findConfigFile, loadConfigFile } from './config-file';
import { readInput, type InputOptions } from './input';
import { runYielding } from './input/run-yielding';
import { tuneV8 } from './tune-v8';

export interface OpenOptions extends Omit<InputOptions, 'digests' | 'limits'> {
  /** Where this is left out, the nearest `ttft-lens.json` is used. */
  readonly config?: Config;
}

export async function openSet(paths: readonly string[], { config, ...options }: OpenOptions = {}): Promise<TraceSet> {
  tuneV8();
  const settings = config ?? (await loadConfigFile(await findConfigFile(paths)));
  const input = await readInput(paths, { ...options, digests, limits: settings.limits });
  return runYielding(buildSetInSteps(input, settings), options);
}
