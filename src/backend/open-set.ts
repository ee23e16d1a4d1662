/** From paths to a set of requests: the one way in for every front end. */
import type { Config } from '../core/config/schema';
import type { TraceSet } from '../core/requests/trace-set';
import { digests } from '../core/producers';
import { buildSetInSteps } from '../core/requests';
import { findConfigFile, loadConfigFile } from './config-file';
import { readInput, type InputOptions } from './input';
import { runYielding } from './input/run-yielding';
import { tuneV8 } from './tune-v8';

export interface OpenOptions extends Omit<InputOptions, 'digests' | 'limits' | 'earlier'> {
  /** Where this is left out, the nearest `ttft-lens.json` is used. */
  readonly config?: Config;
  /** A set of the same paths, which this one replaces. If the files have only grown, only what is new is worked out. */
  readonly earlier?: TraceSet;
}

export async function openSet(
  paths: readonly string[],
  { config, earlier, ...options }: OpenOptions = {},
): Promise<TraceSet> {
  tuneV8();
  const settings = config ?? (await loadConfigFile(await findConfigFile(paths)));
  const input = await readInput(paths, { ...options, earlier: earlier?.input, digests, limits: settings.limits });
  return runYielding(buildSetInSteps(input, settings, earlier), options);
}
