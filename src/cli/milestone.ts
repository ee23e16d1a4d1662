/** `--milestone`, as every command that reads waits shares it. */
import { Option, type Command } from 'commander';
import { MILESTONES, type Milestone } from '../core/model/request';
import type { TraceSet } from '../core/requests/trace-set';
import { readSet, withInputOptions, type InputOptions } from './input';

export interface WaitOptions extends InputOptions {
  milestone: Milestone;
}

/** The input options, and where the wait ends. */
export const withWaitOptions = (command: Command): Command =>
  withInputOptions(command).addOption(
    new Option('--milestone <name>', "where the wait ends: at the first thing shown, or at an agent's final answer")
      .choices(MILESTONES)
      .default('first-content'),
  );

export const readWaits = async (paths: readonly string[], options: WaitOptions): Promise<TraceSet> =>
  (await readSet(paths, options)).at(options.milestone);
