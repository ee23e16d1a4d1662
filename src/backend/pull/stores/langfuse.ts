/**
 * Langfuse, through its v2 or its old observations API. Both page through loose observations, newest first. Its cloud allows
 * few requests a minute, so the range and a margin are read in large pages, and traces are put together and chosen here.
 */
import {
  amountIn,
  asObjects,
  asText,
  isObject,
  listIn,
  textIn,
  unwrapJson,
  type JsonObject,
} from '../../../core/formats/json/values';
import { InputError } from '../../../core/formats/input-error';
import { readMetadata } from '../../../core/formats/records/langfuse';
import { isoToEpochMs } from '../../../core/formats/time';
import { cached } from '../../../core/lists';
import { isSampled } from '../../../core/store/excerpt';
import { message } from '../../../core/text/message';
import type { Search } from '../../../protocol/pull';
import { isUnknownPath, objectIn, type Parameters } from '../client';
import { LimitReached } from '../harvest';
import { walkPages, type Job, type Store } from '../job';
import { isPromptKey, withoutPrompt } from '../prompts';
import { PULL_DEFAULTS } from '../settings';
import { extentOf, lacksParent, mayBeCut, type SpanOutline, type Trace, type Window } from '../trace';

/** `completionStartTime` is in `time`. The metadata holds OpenTelemetry's attributes, some of which time the first chunk. */
const FIELDS = 'core,basic,time,model,usage,prompt,trace_context,metadata';
const LARGEST_PAGE = { v2: 1000, old: 100 };
/** Where the parent is a span that never reaches Langfuse, every trace lacks it, and asking again for each is futile. */
const MOST_FUTILE_LOOKUPS = 5;

/** A trace's observations, by their ids. */
type Rows = Map<string, JsonObject>;

const startOf = (row: JsonObject) => isoToEpochMs(asText(row.startTime)) ?? NaN;

const outlineOf = (row: JsonObject): SpanOutline => ({
  id: asText(row.id),
  parentId: row.isRootObservation === true ? '' : asText(row.parentObservationId),
  startMs: startOf(row),
  endMs: row.type === 'EVENT' ? startOf(row) : (isoToEpochMs(asText(row.endTime)) ?? NaN),
});

/** Attributes are nested in the metadata, or flattened into its keys. */
function withoutPromptKeys(metadata: JsonObject): JsonObject {
  const entries = Object.entries(metadata).map(([key, value]) => {
    const nested = key === 'attributes' && unwrapJson(value);
    if (isObject(nested)) return [key, withoutPromptKeys(nested)];
    return [key, isPromptKey(key.replace(/^attributes\./, '')) ? withoutPrompt(value) : value];
  });
  return Object.fromEntries(entries);
}

const withoutPrompts = (row: JsonObject): JsonObject => ({
  ...row,
  input: row.input == null ? undefined : withoutPrompt(row.input),
  metadata: isObject(row.metadata) ? withoutPromptKeys(row.metadata) : row.metadata,
});

/** As in the other stores, one observation must meet every condition. */
function matches(row: JsonObject, { service, operation, tags, sinceEpochMs, untilEpochMs }: Search): boolean {
  if (!(startOf(row) >= sinceEpochMs && startOf(row) < untilEpochMs)) return false;
  if (operation && row.name !== operation && row.traceName !== operation) return false;
  const { attributes, resource, own } = readMetadata(row);
  if (service && resource['service.name'] !== service) return false;
  return Object.entries(tags).every(([key, value]) => {
    if (key === 'error' && value === 'true') return row.level === 'ERROR';
    const values = [row[key], own[key], attributes[key], resource[key], ...(key === 'tag' ? listIn(row, 'tags') : [])];
    return values.some((found) => found != null && String(found) === value);
  });
}

/** The old API counts its pages from 1. */
function pageAfter(number: number, body: JsonObject): string | undefined {
  const hasMore = listIn(body, 'data').length > 0 && number < (amountIn(body, 'meta', 'totalPages') ?? Infinity);
  return hasMore ? String(number + 1) : undefined;
}

class LangfusePull {
  private api: keyof typeof LARGEST_PAGE | undefined;
  /** Prompts and answers come only together. Answers matter once a trace has several model calls, to tell which answered. */
  private needsAnswers: boolean;
  private futileLookups = 0;
  private readonly pending = new Map<string, Rows>();
  /** Traces that have left `pending`: whether each was asked for by its id, and so is whole. */
  private readonly settled = new Map<string, boolean>();
  /** Pending traces with observations that came without their answers. */
  private readonly unanswered = new Set<string>();
  private readonly contexts = new Map<string, JsonObject>();
  private readonly marginMs: number;
  private readonly searched: Window;

  constructor(private readonly job: Job) {
    const { withPrompts = false, marginMs = PULL_DEFAULTS.marginMs, sinceEpochMs, untilEpochMs } = job.search;
    this.needsAnswers = withPrompts;
    this.marginMs = marginMs;
    this.searched = { fromMs: sinceEpochMs - marginMs, toMs: untilEpochMs + marginMs };
  }

  async run(): Promise<void> {
    const { search, progress } = this.job;
    const { fromMs, toMs } = this.searched;
    const filter = {
      fromStartTime: new Date(fromMs).toISOString(),
      toStartTime: new Date(toMs).toISOString(),
      environment: search.tags.environment,
    };
    try {
      await walkPages(this.job, async (cursor) => {
        let page = await this.page(filter, cursor);
        const earlierIds = [...this.pending.keys()];
        this.hold(page.rows);
        if (this.startsNeedingAnswers(earlierIds)) {
          page = await this.page(filter, cursor);
          this.hold(page.rows);
        }
        const reachedMs = startOf(page.rows.at(-1) ?? {});
        await this.settle(({ spans }) => extentOf(spans).fromMs - this.marginMs > reachedMs);
        progress((toMs - reachedMs) / (toMs - fromMs));
        return page.next;
      });
      await this.settle(() => true);
    } catch (error) {
      if (!(error instanceof LimitReached)) this.keepWholeTraces();
      throw error;
    }
  }

  private async page(filter: Parameters, cursor: string | undefined): Promise<{ rows: JsonObject[]; next?: string }> {
    const { client, pageSize, search } = this.job;
    const isOld = this.api === 'old';
    const limit = Math.min(pageSize, LARGEST_PAGE[this.api ?? 'v2']);
    const number = Number(cursor ?? 1);
    const reply = isOld
      ? await client.get('/api/public/observations', { ...filter, limit, page: number })
      : await client.get('/api/public/v2/observations', {
          ...filter,
          limit,
          cursor,
          fields: this.needsAnswers ? `${FIELDS},io` : FIELDS,
          expandMetadata: 'attributes,resourceAttributes,scope',
        });
    if (this.api === undefined && isUnknownPath(reply)) {
      this.api = 'old';
      // It has no choice of fields.
      this.needsAnswers = true;
      await this.readContexts();
      return this.page(filter, cursor);
    }
    const body = objectIn(reply.text);
    if (reply.status !== 200 || !Array.isArray(body.data)) throw client.unexpected(reply);
    this.api ??= 'v2';
    const rows = asObjects(body.data).map((row) => ({
      ...(search.withPrompts ? row : withoutPrompts(row)),
      ...this.contexts.get(asText(row.traceId)),
    }));
    return { rows, next: isOld ? pageAfter(number, body) : textIn(body, 'meta', 'cursor') };
  }

  /** In the old API, a trace's name, session and release are not on its observations. */
  private async readContexts(): Promise<void> {
    const { client, search } = this.job;
    const [fromTimestamp, toTimestamp] = [this.searched.fromMs, this.searched.toMs].map((ms) =>
      new Date(ms).toISOString(),
    );
    await walkPages(this.job, async (page = '1') => {
      const reply = await client.get('/api/public/traces', {
        fromTimestamp,
        toTimestamp,
        fields: 'core',
        limit: LARGEST_PAGE.old,
        page,
      });
      const body = objectIn(reply.text);
      if (reply.status !== 200 || !Array.isArray(body.data)) throw client.unexpected(reply);
      for (const { id, name: traceName, sessionId, userId, release, tags } of asObjects(body.data))
        if (isSampled(search, asText(id)))
          this.contexts.set(asText(id), { traceName, sessionId, userId, release, tags });
      return pageAfter(Number(page), body);
    });
  }

  private hold(rows: readonly JsonObject[]): void {
    for (const row of rows) {
      const id = asText(row.traceId);
      if (id && isSampled(this.job.search, id) && !this.settled.get(id))
        cached(this.pending, id, () => new Map()).set(asText(row.id), row);
    }
  }

  /** True if the last page has shown that answers are needed, and must be asked for again. `earlierIds` came without. */
  private startsNeedingAnswers(earlierIds: readonly string[]): boolean {
    if (this.needsAnswers || ![...this.pending.values()].some(hasSeveralCalls)) return false;
    for (const id of earlierIds) this.unanswered.add(id);
    this.needsAnswers = true;
    return true;
  }

  private traceOf(id: string, rows: Rows, searched?: Window): Trace {
    const data = [...rows.values()];
    return { id, record: { data }, spans: data.map(outlineOf), searched };
  }

  private isWanted(rows: Rows): boolean {
    return [...rows.values()].some((row) => matches(row, this.job.search));
  }

  private async settle(isDue: (trace: Trace) => boolean): Promise<void> {
    const { harvest } = this.job;
    for (const [id, rows] of this.pending) {
      const trace = this.traceOf(id, rows, this.searched);
      if (!isDue(trace)) continue;
      let isWhole = false;
      if (harvest.has(id)) harvest.addLine(trace.record, [id]);
      else if (this.isWanted(rows)) {
        isWhole = this.needsLookup(trace, rows);
        harvest.addTrace(isWhole ? await this.lookUp(id, rows) : trace);
      }
      this.settled.set(id, isWhole);
      this.pending.delete(id);
      this.unanswered.delete(id);
    }
  }

  private needsLookup(trace: Trace, rows: Rows): boolean {
    const { fromMs, toMs } = extentOf(trace.spans);
    const hasLostPart = this.settled.has(trace.id) || (this.unanswered.has(trace.id) && hasSeveralCalls(rows));
    const isAtEdge = fromMs < this.job.search.sinceEpochMs || toMs > this.searched.toMs;
    return hasLostPart || (mayBeCut(trace) && (isAtEdge || this.futileLookups < MOST_FUTILE_LOOKUPS));
  }

  /** All of one trace, whenever it ran. */
  private async lookUp(traceId: string, known: Rows): Promise<Trace> {
    const rows = new Map(known);
    await walkPages(this.job, async (cursor) => {
      const page = await this.page({ traceId }, cursor);
      for (const row of page.rows) rows.set(asText(row.id), row);
      return page.next;
    });
    this.futileLookups = rows.size > known.size ? 0 : this.futileLookups + 1;
    return this.traceOf(traceId, rows);
  }

  /** After a failure. Observations come newest first, so a trace whose root has come has all its children. */
  private keepWholeTraces(): void {
    for (const [id, rows] of this.pending) {
      const trace = this.traceOf(id, rows, this.searched);
      if (this.job.harvest.room > 1 && this.isWanted(rows) && !lacksParent(trace.spans))
        this.job.harvest.addTrace(trace);
    }
  }
}

function hasSeveralCalls(rows: Rows): boolean {
  return [...rows.values()].filter(({ type }) => type === 'GENERATION').length > 1;
}

export const langfuse: Store = {
  async pull(job) {
    if (job.client.hasToken && !job.search.user)
      throw new InputError(message('Langfuse needs the public key too, as the user or in LANGFUSE_PUBLIC_KEY.'));
    await new LangfusePull(job).run();
  },
};
