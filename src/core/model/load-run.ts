/** What a load generator's results say beyond each request's times: the run that it was part of, and its load. */

/** The ids are public: they are the formats' names in the JSON output. */
export const LOAD_TOOLS = {
  'vllm-bench': 'vllm bench serve',
  'sglang-bench': 'SGLang bench_serving',
  aiperf: 'AIPerf',
  guidellm: 'GuideLLM',
  llmperf: 'llmperf',
} as const;
export type LoadTool = keyof typeof LOAD_TOOLS;

export interface Load {
  /** Requests a second. Infinity where they were sent as fast as possible, and absent where each waited for another. */
  readonly rate?: number;
  /** The most that were allowed in flight. */
  readonly concurrency?: number;
  /** The file states no load, so this is what its requests' times show. */
  readonly isObserved?: boolean;
}

export type StatusCounts = Record<'ok' | 'error' | 'cancelled', number>;

/** One execution of a load generator, at one load. Its requests share this object. */
export interface LoadRun {
  readonly tool: LoadTool;
  /** From its file's path, and different for each run of a set. */
  readonly name: string;
  readonly model?: string;
  readonly load?: Load;
  /** Requests a second that succeeded. It places a run that has no rate among those that do. */
  readonly servedRate?: number;
  /** The requests in the file. */
  readonly listed: Readonly<StatusCounts>;
  /** The requests that were made, where the file says so. It may list only a sample of them. */
  readonly made?: Readonly<StatusCounts>;
  /** Requests of its warm-up, which are left out. */
  readonly warmUps: number;
  readonly hasStarts?: boolean;
  /** Its requests are timed exactly against each other, but only roughly against the time of day. */
  readonly hasRoughClock?: boolean;
}

/** What a tool's separate summary says of the run whose requests are in the file beside it. */
export type RunSummary = Pick<LoadRun, 'tool' | 'model' | 'load'>;

/** An HTTP status, or a word of ours. Never the tool's own text, which may quote a prompt or a path. */
export type FailureKind = `${number}` | 'timeout' | 'connection' | 'broken-stream' | 'short-answer' | 'other';

/** What a load generator says of one request. */
export interface LoadRequest {
  readonly run: LoadRun;
  /** The tool's own time to first token, also where the request went on to fail. */
  readonly firstTokenMs: number | null;
  /** The tool counts it as a success, but it has no output, or none but reasoning. */
  readonly lacks: 'output' | 'text' | null;
  readonly failure: FailureKind | null;
  /** How long after it was due the generator sent it. That is not part of the wait. */
  readonly sentLateMs: number | null;
}

/** The value of the label `load`, such as `rate-4` or `concurrency-16`. */
export function loadLabelOf({ rate = Infinity, concurrency }: Load): string {
  const parts = [rate < Infinity && `rate-${Number(rate.toPrecision(4))}`, concurrency && `concurrency-${concurrency}`];
  return parts.filter(Boolean).join('-') || 'unlimited';
}

/** The runs that have a load, the lightest first. */
export function byLoad(runs: readonly LoadRun[]): (LoadRun & { load: Load })[] {
  const loaded = runs.filter((run): run is LoadRun & { load: Load } => run.load !== undefined);
  const hasRates = loaded.some(({ load }) => Number.isFinite(load.rate));
  const rateOf = ({ load, servedRate }: LoadRun) => (hasRates ? (load!.rate ?? servedRate ?? Infinity) : 0);
  const capOf = ({ load }: LoadRun) => load!.concurrency ?? Infinity;
  // Infinity less Infinity is NaN, which passes on to the next test as a tie does.
  return loaded.sort((a, b) => rateOf(a) - rateOf(b) || capOf(a) - capOf(b) || 0);
}
