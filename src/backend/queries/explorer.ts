import { applyFilter, filterProblem, parseFilter, undecidedCount } from '../../core/filter';
import { cached } from '../../core/lists';
import type { Milestone, RequestRecord, Requests, Scope } from '../../core/model/request';
import { headlineScope, measurable } from '../../core/model/scopes';
import type { Timeline } from '../../core/model/timeline';
import type { TraceSet } from '../../core/requests/trace-set';
import { timelineOf } from '../../core/requests';
import { shareable } from '../../core/requests/shareable';
import { message, UserError, type Text } from '../../core/text/message';
import { Recent } from './recent';

/** Enough for every plot of one filter, and for going back and forth between a few filters. */
const RESULTS_KEPT = 6;

/** A page's assets have no first token, so they count only where no request has a model call. */
export function preferringModelCalls(requests: Requests): Requests {
  return requests.some(({ llm }) => llm) ? requests.filter(({ llm }) => llm) : requests;
}

export interface Filtered {
  readonly text: string;
  readonly requests: Requests;
  readonly scope: Scope;
  /** Those that figures at that scope rest on. */
  readonly counted: Requests;
  readonly error: Text | null;
  readonly mayMatch: number;
}

/** A set that is being looked at. It remembers recent work, so that scrolling and switching views cost little. */
export class Explorer {
  private readonly memories = new Map<string, Recent<unknown>>();

  constructor(
    readonly set: TraceSet,
    readonly configPath?: string,
    /** Gives a copied file's own name back. */
    readonly original: (path: string) => string = (path) => path,
    /** For a shareable view: the explorer of the page, where selections were made. */
    readonly unmasked?: Explorer,
  ) {}

  /** The same set as Markdown, HTML and assistants see it. */
  shareable(): Explorer {
    const view = shareable(this.set);
    if (view === this.set) return this;
    return this.remember('shareable', [], () => new Explorer(view, this.configPath, this.original, this));
  }

  /** The same set up to a milestone, with memories of its own. */
  at(milestone: Milestone = 'first-content'): Explorer {
    if (milestone === this.set.milestone) return this;
    return this.remember(
      'milestone',
      [milestone],
      () => new Explorer(this.set.at(milestone), this.configPath, this.original),
    );
  }

  /** The last few results of each kind of work are kept, by what they depend on. */
  remember<Value>(kind: string, inputs: readonly unknown[], work: () => Value): Value {
    return cached(this.memories, kind, () => new Recent(RESULTS_KEPT)).get(inputs, work) as Value;
  }

  filtered(filter: string): Filtered {
    return this.remember('filtered', [filter], () => {
      const parsed = parseFilter(filter);
      const requests = applyFilter(this.set.requests, parsed);
      const error = filterProblem(this.set.requests, parsed);
      const scope = headlineScope(requests);
      const mayMatch = undecidedCount(this.set.requests, parsed, requests);
      return { text: filter, requests, error, mayMatch, scope, counted: measurable(requests, scope) };
    });
  }

  request(id: string): RequestRecord {
    const request = this.remember('request', [id], () => this.set.requests.find((other) => other.id === id));
    if (!request) throw new UserError(message('This request is no longer in the files.'));
    return request;
  }

  timeline(request: RequestRecord): Timeline {
    return this.remember('timeline', [request.index], () => timelineOf(this.set, request));
  }
}
