/**
 * Prometheus, and stores with its API. A range query resamples, and repeats a value for minutes into a gap. So whatever
 * only selects series is fetched as raw samples, and an expression is evaluated only where its series were scraped.
 */
import { greatest, pairs } from 'd3-array';
import { asObject, asObjects, asText, listIn, textIn, type JsonObject } from '../../../core/formats/json/values';
import { PROMETHEUS_NAMES } from '../../../core/series/known-metrics';
import { message } from '../../../core/text/message';
import type { Search } from '../../../protocol/pull';
import { objectIn, ReplyTooLarge, type Parameters } from '../client';
import { walkWindows, type Job, type Store } from '../job';
import type { Window } from '../trace';

/** Prometheus refuses more than 11,000 points a series. */
const MOST_POINTS = 10_000;
const RAW_WINDOW_MS = 3_600_000;
/** Enough scrapes to show their interval. */
const PROBE_MS = 600_000;
/** A scrape may be a little late. One that is later than this is missing. */
const GAP_IN_SCRAPES = 1.5;
const TOO_LARGE =
  /too many samples|maximum resolution|exceeded the limit|limit exceeded|exceeds the limit|cannot select more/i;

const NAME = String.raw`[a-zA-Z_:][\w:]*`;
const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\x60[^\x60]*\x60`;
const SELECTOR = new RegExp(String.raw`^(?:${NAME})?\s*(?:\{(?:[^"'\x60{}]|${STRING})*\})?$`);
/** No PromQL begins so. */
const NAMED = new RegExp(String.raw`^(${NAME})\s*=(?![=~])(.+)$`, 's');
/** What follows a name makes it a function, and what is in braces, brackets or quotes is no metric. */
const METRIC_NAMES = new RegExp(
  String.raw`\{(?:[^"'\x60{}]|${STRING})*\}|\[[^\]]*\]|${STRING}|(${NAME})(?![\w:]|\s*\()`,
  'g',
);

type Point = readonly [epochSeconds: number, value: string];

interface Series {
  readonly metric: JsonObject;
  readonly values: readonly Point[];
}

const epochMsOf = ([seconds]: Point) => Math.round(seconds * 1000);

/** Prometheus spells an OpenTelemetry attribute with underscores. */
function matchersOf({ service, tags }: Search): string[] {
  const labels = Object.entries({ ...(service && { job: service }), ...tags });
  return labels.map(([key, value]) => `${key.replace(/\W/g, '_')}=${JSON.stringify(value)}`);
}

const knownMetrics = (search: Search) =>
  `{${[`__name__=~${JSON.stringify(PROMETHEUS_NAMES.join('|'))}`, ...matchersOf(search)].join()}}`;

class PrometheusPull {
  constructor(private readonly job: Job) {}

  async save(query: string): Promise<void> {
    const [, name, text = query] = NAMED.exec(query.trim()) ?? [];
    const expression = text.trim();
    const { stepMs } = this.job.search;
    if (SELECTOR.test(expression) && stepMs === undefined)
      return this.saveWindows(RAW_WINDOW_MS, 1000, (window) => this.rawSamples(expression, window), name);
    const scrapes = await this.scrapesBehind(expression);
    const everyMs = stepMs ?? scrapes?.intervalMs;
    if (everyMs === undefined) {
      // A malformed expression has no step either, and only the server can say what is wrong with it.
      const { untilEpochMs } = this.job.search;
      await this.evaluate(expression, { fromMs: untilEpochMs, toMs: untilEpochMs }, PROBE_MS);
      this.job.harvest.warn(
        message(
          'No metric in a query was scraped twice in the range, so its step is not known. Check its names, or give --step.',
        ),
      );
      return;
    }
    const evaluate = async (window: Window) => {
      const series = await this.evaluate(expression, window, everyMs);
      if (!scrapes) return series;
      const scraped = `count(count_over_time(${scrapes.name}[${Math.ceil(GAP_IN_SCRAPES * Math.max(scrapes.intervalMs, everyMs))}ms]))`;
      const times = new Set((await this.evaluate(scraped, window, everyMs))[0]?.values.map(epochMsOf));
      return series.map(({ metric, values }) => ({
        metric,
        values: values.filter((point) => times.has(epochMsOf(point))),
      }));
    };
    // Arithmetic drops the name, and a reply does not hold its query.
    return this.saveWindows(MOST_POINTS * everyMs, everyMs, evaluate, name, expression);
  }

  private async saveWindows(
    longestMs: number,
    grainMs: number,
    fetchIn: (window: Window) => Promise<Series[]>,
    name?: string,
    fallbackName?: string,
  ): Promise<void> {
    let savedUntilMs = -Infinity;
    await walkWindows(this.job, {
      longestMs,
      grainMs,
      visit: async (window) => {
        const series = await fetchIn(window).catch((error: unknown) => {
          if (error instanceof ReplyTooLarge && window.toMs - window.fromMs > grainMs) return undefined;
          throw error;
        });
        if (!series) return 'full';
        const isNew = (point: Point) => epochMsOf(point) > savedUntilMs && epochMsOf(point) >= window.fromMs;
        const result = series
          .map(({ metric, values }) => ({
            metric: { ...metric, __name__: name ?? metric.__name__ ?? fallbackName },
            values: values.filter(isNew),
          }))
          .filter(({ values }) => values.length > 0);
        savedUntilMs = window.toMs;
        const ids = result.map(({ metric }) => JSON.stringify(metric));
        if (result.length > 0)
          this.job.harvest.addLine({ status: 'success', data: { resultType: 'matrix', result } }, ids);
        return 'whole';
      },
    });
  }

  /** A second more is asked for, since version 3 leaves out the start. */
  private rawSamples(selector: string, { fromMs, toMs }: Window): Promise<Series[]> {
    return this.ask('query', { query: `${selector}[${Math.ceil((toMs - fromMs) / 1000) + 1}s]`, time: toMs / 1000 });
  }

  private evaluate(query: string, { fromMs, toMs }: Window, stepMs: number): Promise<Series[]> {
    return this.ask('query_range', { query, start: fromMs / 1000, end: toMs / 1000, step: stepMs / 1000 });
  }

  /** The first metric in an expression that has samples in the range, and the usual time between them. */
  private async scrapesBehind(expression: string): Promise<{ name: string; intervalMs: number } | undefined> {
    const { sinceEpochMs, untilEpochMs } = this.job.search;
    const names = new Set([...expression.matchAll(METRIC_NAMES)].flatMap(([, name]) => name ?? []));
    const probeStepMs = Math.max(PROBE_MS, Math.ceil((untilEpochMs - sinceEpochMs) / MOST_POINTS / 1000) * 1000);
    const firstMs = untilEpochMs - Math.floor((untilEpochMs - sinceEpochMs) / probeStepMs) * probeStepMs;
    for (const word of names) {
      // Quoted, since the word may be one of PromQL's own, such as `offset`.
      const name = `{__name__="${word}"}`;
      const busiest = `max(count_over_time(${name}[${probeStepMs / 1000}s])) > 1`;
      const [counts] = await this.evaluate(busiest, { fromMs: firstMs, toMs: untilEpochMs }, probeStepMs);
      const best = greatest(counts?.values ?? [], ([, count]) => Number(count));
      if (!best) continue;
      const series = await this.rawSamples(name, { fromMs: epochMsOf(best) - probeStepMs, toMs: epochMsOf(best) });
      const stepsMs = series.flatMap(({ values }) =>
        pairs(values, (earlier, later) => epochMsOf(later) - epochMsOf(earlier)),
      );
      const medianMs = stepsMs.sort((a, b) => a - b)[stepsMs.length >> 1];
      // Scrapes jitter by a few ms around a round interval.
      if (medianMs) return { name, intervalMs: Math.max(100, Math.round(medianMs / 100) * 100) };
    }
    return undefined;
  }

  private async ask(path: string, parameters: Parameters): Promise<Series[]> {
    const { client, harvest } = this.job;
    const reply = await client.get(`/api/v1/${path}`, parameters);
    const body = objectIn(reply.text);
    if (body.status !== 'success' || textIn(body, 'data', 'resultType') !== 'matrix') {
      const error = client.unexpected(reply);
      throw TOO_LARGE.test(asText(body.error)) ? new ReplyTooLarge(error.text) : error;
    }
    const [warning] = listIn(body, 'warnings');
    if (warning) harvest.warn(message('Prometheus warns: {message}', { message: client.quote(asText(warning)) }));
    const result = asObjects(asObject(body.data).result);
    if (result.some((series) => 'histograms' in series))
      harvest.warn(message('Native histograms were left out. Query their histogram_sum() and histogram_count().'));
    return result.map((series) => ({
      metric: asObject(series.metric),
      values: listIn(series, 'values').filter(Array.isArray) as unknown as Point[],
    }));
  }
}

export const prometheus: Store = {
  async pull(job) {
    const queries = job.search.queries?.length ? job.search.queries : [knownMetrics(job.search)];
    for (const [at, query] of queries.entries()) {
      const before = job.harvest.count;
      await new PrometheusPull({ ...job, progress: (share) => job.progress((at + share) / queries.length) }).save(
        query,
      );
      if (queries.length > 1 && job.harvest.count === before)
        job.harvest.warn(message('A query gave no new series: {query}', { query }));
    }
  },

  nothingFound: ({ search }, range) =>
    search.queries?.length
      ? message('The query gives no series from {since} to {until} UTC.', range)
      : message(
          'Prometheus has no matching metric of a known engine or runtime from {since} to {until} UTC. Check that it scrapes them, or give a query.',
          range,
        ),
};
