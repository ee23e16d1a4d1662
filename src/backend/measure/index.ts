/** Runs a plan against its endpoints, and writes each request to the file as it ends. */
import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { rm } from 'node:fs/promises';
import { InputError } from '../../core/formats/input-error';
import { bodyOf, headersOf } from '../../core/measure/apis';
import { addressOf, type Arm, type Plan } from '../../core/measure/plan';
import { parsePrompts } from '../../core/measure/prompt-file';
import { BUILT_IN_PROMPTS, promptOf } from '../../core/measure/prompts';
import { countsOf, scheduleOf, warmUpOf, type Batch, type Trial } from '../../core/measure/schedule';
import { spanLineOf } from '../../core/measure/span';
import type { Tally } from '../../core/measure/tally';
import { memoized } from '../../core/text/memoized';
import { message, type Text } from '../../core/text/message';
import { STANDARD_STREAM } from '../input/disk-file';
import { LineFile } from '../line-file';
import { pageAddresses, startScraping, type ScrapeOptions, type Scraping } from '../scrape';
import { readTextFile } from '../text-file';
import { Connections } from './connections';
import { CANCELLED, exchange } from './exchange';
import { describeFailure, isFatal } from './failure';

export interface MeasureOptions extends ScrapeOptions {
  /** A new file. It is removed again if nothing was measured. */
  readonly path: string;
  /** One for each arm. */
  readonly keys: readonly (string | undefined)[];
  /** Stops the run. Requests in flight are recorded as cancelled. */
  readonly signal?: AbortSignal;
  onProgress?(tally: Readonly<Tally>): void;
}

const hex = (bytes: number) => randomBytes(bytes).toString('hex');

/** For each arm. A file is read once, since it may be standard input. */
function promptsOf({ arms }: Plan) {
  const read = memoized(async (path) => parsePrompts(await readTextFile(path), path));
  return Promise.all(arms.map(({ prompts: path }) => (path === undefined ? BUILT_IN_PROMPTS : read(path))));
}

function checked(key: string | undefined): string | undefined {
  if (key === undefined || /^[\x20-\x7e]*$/.test(key.trim())) return key?.trim();
  throw new InputError(message('The key holds a character that cannot be sent in a header.'));
}

/** The first failure of `run` stops the others, and is thrown once they have ended. */
async function runBatches(
  batches: readonly Batch[],
  stop: AbortController,
  run: (trial: Trial, lane: number) => Promise<void>,
) {
  for (const { concurrency, trials } of batches) {
    let next = 0;
    const errors: unknown[] = [];
    const work = async (lane: number) => {
      while (next < trials.length && !stop.signal.aborted) await run(trials[next++]!, lane);
    };
    const giveUp = (error: unknown) => {
      errors.push(error);
      stop.abort();
    };
    await Promise.all(Array.from({ length: concurrency }, (_, lane) => work(lane).catch(giveUp)));
    if (errors.length > 0) throw errors[0];
  }
}

export async function measure(plan: Plan, options: MeasureOptions): Promise<Tally> {
  const { path, keys, signal, onProgress } = options;
  const addresses = pageAddresses(options);
  const prepared = (await promptsOf(plan)).map((prompts, at) => ({ key: checked(keys[at]), prompts }));
  const counts = countsOf(plan);
  const tally: Tally = {
    done: 0,
    total: counts.measured + counts.warmUp,
    failed: 0,
    recorded: 0,
    succeeded: 0,
    arms: [],
    failures: {},
    withoutText: { afterOtherOutput: 0, empty: 0 },
  };
  const connections = new Connections();
  const runNonce = hex(6);
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  if (signal?.aborted) stop.abort();
  signal?.addEventListener('abort', () => stop.abort());
  const file = new LineFile(path, { append: false });
  let scraping: Scraping | undefined;

  const warmedUp = new Set<Arm>();
  let lastWarmUpFailure: Text | undefined;

  async function run(trial: Trial, lane: number): Promise<void> {
    const { arm } = trial;
    const { key, prompts } = prepared[plan.arms.indexOf(arm)]!;
    const ids = { traceId: hex(16), spanId: hex(8) };
    const result = await exchange({
      url: arm.url,
      // A traced server's own spans then join this one.
      headers: { ...headersOf(arm, key), traceparent: `00-${ids.traceId}-${ids.spanId}-01` },
      body: bodyOf(plan, arm, promptOf(plan, trial, prompts, { run: runNonce, trial: hex(6) })),
      agent: connections.agentFor(arm, lane),
      timeoutMs: plan.timeoutMs,
      signal: stop.signal,
    });
    const { errorType, reply } = result;
    const cause = errorType && errorType !== CANCELLED ? describeFailure(addressOf(arm), result, key) : undefined;
    if (trial.number >= 0) {
      file.append(spanLineOf(plan, arm, result, ids));
      tally.recorded++;
      tally.arms = plan.arms.map(({ name }) => name).filter((name) => name === arm.name || tally.arms.includes(name));
      tally.firstFailure ??= cause;
      if (errorType === undefined) tally.succeeded++;
      else if (errorType !== CANCELLED) tally.failures[errorType] = (tally.failures[errorType] ?? 0) + 1;
      if (errorType === undefined && reply?.contentMs.length === 0) {
        tally.withoutText[reply.firstOutputMs === undefined ? 'empty' : 'afterOtherOutput']++;
      }
    } else if (isFatal(result)) throw new InputError(cause ?? '');
    else if (errorType !== undefined) lastWarmUpFailure = cause ?? errorType;
    else warmedUp.add(arm);
    tally.done++;
    if (errorType !== undefined && errorType !== CANCELLED) tally.failed++;
    onProgress?.(tally);
    await connections.rest();
  }

  try {
    onProgress?.(tally);
    for (const batch of warmUpOf(plan)) {
      await runBatches([batch], stop, run);
      if (stop.signal.aborted || batch.trials.every(({ arm }) => warmedUp.has(arm))) continue;
      throw new InputError(
        message(
          'Every warm-up request failed, so nothing was measured. {cause} If the endpoint is only slow, raise the time-out of {timeoutMs}. To record the failures, use --warm-up 0.',
          { cause: lastWarmUpFailure!, timeoutMs: plan.timeoutMs },
        ),
      );
    }
    // Only now, since the file does not hold the warm-up requests that may have queued.
    scraping = startScraping(addresses, (line) => file.append(line), options);
    await scraping.started;
    await runBatches(scheduleOf(plan), stop, run);
    return tally;
  } finally {
    connections.close();
    await scraping?.stop();
    file.close();
    if (tally.recorded === 0 && path !== STANDARD_STREAM) await rm(path, { force: true });
  }
}
