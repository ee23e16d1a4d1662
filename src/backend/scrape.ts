/** Saves /metrics pages at intervals, as lines of the file that the traces go to, so that the two open together. */
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../core/formats/input-error';
import { otlpLineOfPage } from '../core/formats/metrics/page-to-otlp';
import { safeQuote } from '../core/privacy';
import { isOfUse } from '../core/series/look-up';
import { english, message, textOfError, type Text } from '../core/text/message';
import { readBody } from './read-body';

export interface ScrapeOptions {
  /** Addresses of /metrics pages. */
  readonly scrape?: readonly string[];
  /** Hears each different reason for a page that was not saved once. */
  onScrapeFailure?(reason: Text): void;
}

export interface Scraping {
  /** How many have been saved. */
  readonly counts: { readonly pages: number };
  /** Resolves when each page has been tried once. */
  readonly started: Promise<unknown>;
  /** Tries each page a last time. */
  stop(): Promise<void>;
}

/** A queue can come and go within a few seconds. */
const EVERY_MS = 1000;
/** Metrics with no known meaning are most of a page, and are saved as often as Prometheus usually would. */
const OTHERS_EVERY_MS = 15_000;
/** llama.cpp answers only between two batches, which a long prompt keeps seconds apart. */
const TIMEOUT_MS = 30_000;
/** A run's start and end wait no longer for a page. */
const EDGE_TIMEOUT_MS = 2000;
const MAX_PAGE_MIB = 20;

/** Throws an `InputError` for an address that cannot be one. With no path, it is `/metrics`. */
export function pageAddresses({ scrape = [] }: ScrapeOptions): URL[] {
  const addresses = scrape.map((text) => {
    const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
    // The text is not repeated, since it may hold a password.
    if (!url || url.username || url.password) {
      throw new InputError(
        message(
          'To scrape metrics, give an address such as http://localhost:8000/metrics, with no user or password in it.',
        ),
      );
    }
    if (url.pathname === '/') url.pathname = '/metrics';
    return url.href;
  });
  return [...new Set(addresses)].map((href) => new URL(href));
}

async function fetchPage(url: URL, signal: AbortSignal): Promise<string> {
  const response = await fetch(url, { signal, headers: { accept: 'text/plain' } });
  if (!response.ok) {
    await response.body?.cancel();
    throw new InputError(
      message('It answered with status {status}. llama-server needs --metrics, and SGLang --enable-metrics.', {
        status: response.status,
      }),
    );
  }
  const tooLarge = () => new InputError(message('It is over {size} MiB.', { size: MAX_PAGE_MIB }));
  return (await readBody(response.body, MAX_PAGE_MIB * 2 ** 20, tooLarge)).toString();
}

function causeOf(error: unknown): Text {
  const { name, cause } = error as Error & { cause?: NodeJS.ErrnoException };
  if (name === 'TimeoutError') return message('It did not answer in time.');
  return cause
    ? message('It cannot be reached: {cause}.', { cause: safeQuote(cause.code ?? cause.message) })
    : textOfError(error);
}

/** A page that fails is tried again, since its engine may be restarting. It leaves a gap. */
export function startScraping(
  addresses: readonly URL[],
  append: (line: string) => void,
  { onScrapeFailure }: ScrapeOptions,
): Scraping {
  const stopping = new AbortController();
  const counts = { pages: 0 };
  const reasons = new Set<string>();
  const othersDueMs = new Map<URL, number>();

  async function save(url: URL, signal: AbortSignal): Promise<void> {
    try {
      const page = await fetchPage(url, signal);
      // A busy engine reads its gauges just before it answers, however long ago it was asked.
      const epochMs = Date.now();
      const isWhole = epochMs >= (othersDueMs.get(url) ?? 0);
      const instance = url.host + url.pathname.replace(/\/metrics\/?$/, '');
      const line = otlpLineOfPage({ page, epochMs, instance }, (name) => isWhole || isOfUse(name));
      if (line === undefined && isWhole)
        throw new InputError(message('It holds no metrics in the format of Prometheus.'));
      if (isWhole) othersDueMs.set(url, epochMs + OTHERS_EVERY_MS);
      if (line === undefined) return;
      append(line);
      counts.pages++;
    } catch (error) {
      const args = { address: url.origin + url.pathname, cause: causeOf(error) };
      const reason = message('The metrics at {address} were not saved. {cause}', args);
      if ((error as Error).name === 'AbortError' || reasons.has(english(reason))) return;
      reasons.add(english(reason));
      onScrapeFailure?.(reason);
    }
  }

  const saveAll = () => Promise.all(addresses.map((url) => save(url, AbortSignal.timeout(EDGE_TIMEOUT_MS))));
  const started = saveAll();
  const loops = addresses.map(async (url) => {
    await started;
    const { signal } = stopping;
    while (await sleep(EVERY_MS, true, { signal }).catch(() => false)) {
      await save(url, AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]));
    }
  });

  async function stop(): Promise<void> {
    stopping.abort();
    await Promise.all(loops);
    await saveAll();
  }
  return { counts, started, stop };
}
