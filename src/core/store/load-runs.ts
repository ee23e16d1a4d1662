/** The runs of load generators, from what their readers noted to what a set knows of them. */
import type { LoadRun, LoadTool } from '../model/load-run';
import type { FileReport } from './file-report';

/** The attributes under which every tool's requests are stored. Times are in ms from the request's start. */
export const LOAD_KEYS = {
  /** Into `Input.loadRuns`. */
  run: 'ttft.load_test.run',
  firstToken: 'ttft.load_test.first_token_ms',
  firstText: 'ttft.load_test.first_text_ms',
  lastToken: 'ttft.load_test.last_token_ms',
  chunkGaps: 'ttft.load_test.chunk_gaps_ms',
  sentLate: 'ttft.load_test.sent_late_ms',
  dns: 'ttft.load_test.dns_ms',
  connect: 'ttft.load_test.connect_ms',
  inputTokens: 'ttft.load_test.input_tokens',
  cachedTokens: 'ttft.load_test.cached_input_tokens',
  outputTokens: 'ttft.load_test.output_tokens',
  reasoningTokens: 'ttft.load_test.reasoning_tokens',
  isWhole: 'ttft.load_test.not_streamed',
  isOnlyReasoning: 'ttft.load_test.only_reasoning',
  /** A `FailureKind`, or `cancelled`. */
  failure: 'error.type',
  session: 'session.id',
} as const;

/** A run while its file is read. */
export type RunDraft = { -readonly [Key in keyof Omit<LoadRun, 'name'>]: LoadRun[Key] } & {
  readonly path: string;
  readonly listed: Record<keyof LoadRun['listed'], number>;
};

const partsOf = (path: string) => path.split(/[\\/]/);
const folderOf = (path: string) => path.slice(0, path.length - partsOf(path).at(-1)!.length);

/** A results file and its summary have the same stem. */
const stemOf = (path: string) =>
  path.replace(/(_individual_responses|_summary|_aiperf)?(\.(jsonl?|ndjson|gz|zst))*$/i, '');

/** What the tools leave in the folder of their results. None of it holds further requests. */
const LEFT_BESIDE: Partial<Record<LoadTool, RegExp>> = {
  aiperf:
    /^((\w*(inputs|outputs)|phase_manifest|run_config)\.json|(logs|phases)[\\/].+|.+_(aiperf\w*|raw|console)\.\w+|\w+_(metrics|telemetry)(_export)?\.\w+)$/,
  guidellm: /^[^\\/]+\.(csv|html|yaml)$/,
};

const isSummaryOf = ({ runSummary, path }: FileReport, run: RunDraft) =>
  runSummary?.tool === run.tool && stemOf(path) === stemOf(run.path);

/** Whether a file that gave nothing is only a by-product of a run that was read, and so no cause for a warning. */
export const accompaniesRun = (file: FileReport, runs: readonly RunDraft[]): boolean =>
  file.records === 0 &&
  runs.some((run) => {
    const folder = folderOf(run.path);
    return (
      isSummaryOf(file, run) ||
      (file.path.startsWith(folder) && LEFT_BESIDE[run.tool]?.test(file.path.slice(folder.length)))
    );
  });

/** For each path, the last of its parts that tell it from the others, without those that all share. */
function shortNames(paths: readonly string[]): string[] {
  const reversed = paths.map((path) => partsOf(stemOf(path).replace(/\.profile_export$/, '')).reverse());
  const deepest = reversed.reduce((most, parts) => Math.max(most, parts.length), 0);
  const isShared = (at: number) => paths.length > 1 && reversed.every((parts) => parts[at] === reversed[0]![at]);
  for (let depth = 1; depth <= deepest; depth++) {
    const names = reversed.map((parts) =>
      parts
        .slice(0, depth)
        .filter((_, at) => !isShared(at))
        .reverse()
        .join('/'),
    );
    if (new Set(names).size === names.length) return names;
  }
  return paths.map((path, at) => `${reversed[at]![0]}-${at + 1}`);
}

/** Arrivals are random, so two runs that were set to one rate show rates this far apart. */
const SAME_RATE_SHARE = 0.1;

/** Names the runs, and adds what their summaries say. */
export function settleRuns(drafts: readonly RunDraft[], files: readonly FileReport[]): LoadRun[] {
  const paths = [...new Set(drafts.map(({ path }) => path))];
  const names = shortNames(paths);
  const observed = drafts.flatMap(({ load }) => (load?.isObserved && load.rate ? load : []));
  const likeEarlier = (load: RunDraft['load']) =>
    (load?.isObserved && observed.find(({ rate }) => Math.abs(rate! - load.rate!) <= SAME_RATE_SHARE * rate!)) || load;
  return drafts.map((draft) => {
    const { path, ...run } = draft;
    const summary = files.find((file) => isSummaryOf(file, draft))?.runSummary;
    const inFile = drafts.filter((other) => other.path === path);
    const name = names[paths.indexOf(path)]! + (inFile.length > 1 ? `-${inFile.indexOf(draft) + 1}` : '');
    return { ...run, name, model: run.model ?? summary?.model, load: summary?.load ?? likeEarlier(run.load) };
  });
}
