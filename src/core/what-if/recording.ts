/** A set's requests, made ready to be replayed many times. */
import { cached } from '../lists';
import { neverAnswered } from '../model/load-test';
import type { RequestRecord, Scope } from '../model/request';
import { headlineScope } from '../model/scopes';
import type { TraceSet } from '../requests/trace-set';
import { comparable } from '../stats/cohorts';
import { column, mean, thinned, weightedMean } from '../stats/moments';
import { fitLine, rises, type Line } from '../stats/regression';
import { weightsOf } from '../stats/weights';
import type { Change } from './changes';
import { graphOf, StepKinds, type Graph, type StepKind } from './graph';
import { inferOrder, type PairCount } from './order';
import { editsOf, Replay, uncachedTokensOf, type Edits } from './replay';

/** With this many requests, a saving's interval is a few percent wide. The tasks are capped for traces of many spans. */
const SAMPLE = { requests: 500, tasks: 20_000, fewest: 30 };
/** A slope from fewer requests is chance. */
const FEWEST_FOR_SLOPE = 12;

export interface PromptCost extends Line {
  readonly fewestTokens: number;
  readonly mostTokens: number;
}

/** How many of these requests to replay, judged by the size of a few of them. */
function affordableCount(set: TraceSet, requests: readonly RequestRecord[], scope: Scope): number {
  if (requests.length <= SAMPLE.fewest) return SAMPLE.fewest;
  const tasksOf = (request: RequestRecord) => graphOf(set, request, scope, new StepKinds(set.folding)).tasks.length;
  const tasksEach = mean(thinned(requests, SAMPLE.fewest).map(tasksOf)) || 1;
  return Math.max(SAMPLE.fewest, Math.min(SAMPLE.requests, Math.floor(SAMPLE.tasks / tasksEach)));
}

export class Recording {
  readonly scope: Scope;
  /** All the requests that figures rest on. */
  readonly counted: readonly RequestRecord[];
  /** Those that are replayed, evenly spread over time. */
  readonly requests: readonly RequestRecord[];
  readonly graphs: readonly Graph[];
  readonly kinds: readonly StepKind[];
  readonly order: readonly PairCount[];
  readonly weights: Float64Array;
  readonly recordedMs: Float64Array;
  /** Null where the model's time does not clearly rise with the prompt's length. */
  readonly promptCost: PromptCost | null;

  constructor(set: TraceSet, requests: readonly RequestRecord[] = set.requests) {
    const scope = (this.scope = headlineScope(requests));
    const kinds = new StepKinds(set.folding);
    const ranked = comparable(requests, scope);
    // `comparable` keeps empty answers only where they are the usual kind, and those have no wait to replay.
    this.counted = ranked.some(neverAnswered) ? [] : ranked;
    this.requests = thinned(this.counted, affordableCount(set, this.counted, scope));
    this.graphs = this.requests.map((request) => graphOf(set, request, scope, kinds));
    this.kinds = kinds.all;
    this.order = inferOrder(this.graphs);
    this.weights = weightsOf(this.requests);
    this.recordedMs = this.waitsMs([]);
    this.promptCost = this.fitPrompt();
  }

  editsOf(changes: readonly Change[], msPerToken = this.promptCost?.slope ?? 0): Edits {
    return editsOf(changes, this.kinds, msPerToken);
  }

  replay(row: number, edits: Edits): Replay {
    return new Replay(this.graphs[row]!, edits, row);
  }

  /** The recorded part of each request's wait, had these changes been made. */
  waitsMs(changes: readonly Change[], msPerToken?: number): Float64Array {
    const edits = this.editsOf(changes, msPerToken);
    return column(this.graphs.length, (row) => this.replay(row, edits).totalMs);
  }

  meanSavedMs(waitsMs: Float64Array): number {
    return weightedMean(this.recordedMs, this.weights) - weightedMean(waitsMs, this.weights);
  }

  /** Fitted within each route, model and load, which differ in both their prompts and their speed. */
  private fitPrompt(): PromptCost | null {
    const known = this.graphs.filter((graph) => graph.prefill && uncachedTokensOf(graph) >= 0);
    if (known.length < FEWEST_FOR_SLOPE) return null;
    const groups = new Map<string, number>();
    const codes = Int32Array.from(known, ({ request: { labels } }) =>
      cached(groups, `${labels.route}\n${labels.model}\n${labels.load}`, () => groups.size),
    );
    const tokens = known.map(uncachedTokensOf);
    const line = fitLine(
      tokens,
      known.map(({ prefill }) => prefill!.lengthMs),
      { codes, count: groups.size },
    );
    return line && rises(line) ? { ...line, fewestTokens: Math.min(...tokens), mostTokens: Math.max(...tokens) } : null;
  }
}
