/** HTTP to a store: credentials, time-outs, rate limits, and errors that quote no secret. */
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../core/formats/input-error';
import { parseExactly } from '../../core/formats/json/cursor';
import { asObject, textIn, type JsonObject } from '../../core/formats/json/values';
import { safeQuote } from '../../core/privacy';
import { joined, message } from '../../core/text/message';
import type { Search } from '../../protocol/pull';
import { STORE_SETTINGS } from './settings';
import { readBody } from '../read-body';

/** A reply becomes one string, and V8's longest has about 512 MiB. */
const MAX_REPLY_MIB = 400;
/** By status. Pauses double, so those for a rate limit add up to over a minute, its usual period. */
const MOST_RETRIES: Readonly<Record<number, number>> = { 429: 8, 502: 2, 503: 2, 504: 2 };
const FIRST_PAUSE_MS = 500;
/** A longer pause is a quota that has run out, and is not waited for. */
const LONGEST_PAUSE_MS = 300_000;
/** A server may close an idle connection just as it is used again. */
const DROPPED = new Set(['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE']);

export interface Connection {
  readonly token?: string;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
  onPause?(waitMs: number): void;
}

export interface Reply {
  readonly status: number;
  readonly text: string;
}

/** Parameters that are undefined are not sent. */
export type Parameters = Readonly<Record<string, string | number | undefined>>;

export class ReplyTooLarge extends InputError {}

const given = (parameters: Parameters) =>
  Object.entries(parameters).flatMap(([name, value]): [string, string][] =>
    value === undefined ? [] : [[name, String(value)]],
  );

export function objectIn(text: string): JsonObject {
  try {
    return asObject(parseExactly(text));
  } catch {
    return {};
  }
}

const tooLarge = () =>
  new ReplyTooLarge(
    message('One reply has more than {size} MiB. Ask for fewer traces at a time, with --page-size.', {
      size: MAX_REPLY_MIB,
    }),
  );

/** A server that lacks an API says so by its status, or answers with the page of its UI. */
export const isUnknownPath = ({ status, text }: Reply): boolean =>
  [404, 405, 410, 501].includes(status) || (status === 200 && /^\s*</.test(text));

/** The header gives seconds or a date. A date is on the server's clock. */
function askedPauseMs(headers: Headers): number {
  const text = headers.get('retry-after') ?? '';
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * 1000;
  return Math.max(0, Date.parse(text) - (Date.parse(headers.get('date') ?? '') || Date.now()));
}

export class StoreClient {
  private readonly headers: Record<string, string> = { accept: 'application/json' };
  /** As they may come back in a server's words. */
  private readonly secrets: string[];

  constructor(
    private readonly search: Search,
    private readonly connection: Connection,
  ) {
    const { token = '' } = connection;
    // ClickHouse has no tokens, and its usual user has this name.
    const { tenant, user = search.store === 'clickhouse' && token ? 'default' : undefined } = search;
    const basic = user && Buffer.from(`${user}:${token}`).toString('base64');
    if (basic || token) this.headers.authorization = basic ? `Basic ${basic}` : `Bearer ${token}`;
    if (tenant) this.headers['x-scope-orgid'] = tenant;
    this.secrets = [basic ?? '', token].filter(Boolean);
    // `fetch` would quote it in its error.
    if (/[^ -~]/.test(Object.values(this.headers).join()))
      throw new InputError(message('The token or the tenant has characters that a header cannot hold.'));
  }

  get hasToken(): boolean {
    return Boolean(this.connection.token);
  }

  get(path: string, parameters: Parameters = {}): Promise<Reply> {
    const query = String(new URLSearchParams(given(parameters)));
    return this.send(query ? `${path}?${query}` : path, {});
  }

  /** For parameters that may be too long for an address. */
  post(path: string, parameters: Parameters): Promise<Reply> {
    const body = new FormData();
    for (const [name, value] of given(parameters)) body.append(name, value);
    return this.send(path, { method: 'POST', body });
  }

  /** A server's words, for the screen. */
  quote(text: string): string {
    return safeQuote(this.secrets.reduce((rest, secret) => rest.replaceAll(secret, '•••'), text.trim()));
  }

  /** The error for a reply that is not what was asked for. */
  unexpected({ status, text }: Reply): InputError {
    const { url: address, store } = this.search;
    const body = objectIn(text);
    const stated =
      textIn(body, 'errors', 0, 'msg') ??
      textIn(body, 'error', 'message') ??
      textIn(body, 'message') ??
      textIn(body, 'error') ??
      textIn(body, 'exception');
    const words = this.quote(stated ?? (status === 200 || /^\s*[<{[]/.test(text) ? '' : text));
    if (status === 401 || status === 403)
      return new InputError(
        joined([
          message('{address} refused access ({status}). Check the credentials.', { address, status }),
          ...(words ? [words] : []),
        ]),
      );
    if (words && !/^404 page not found$/i.test(words))
      return new InputError(
        message('{address} answered with status {status}: {message}', { address, status, message: words }),
      );
    if (status !== 200 && status !== 404)
      return new InputError(message('{address} answered with status {status}.', { address, status }));
    const { title, usualUrl } = STORE_SETTINGS[store];
    return new InputError(
      message('{address} did not answer as {store} does. Its address is usually like {usualUrl}.', {
        address,
        store: title,
        usualUrl,
      }),
    );
  }

  private async send(path: string, request: RequestInit): Promise<Reply> {
    const { signal, onPause } = this.connection;
    const address = this.search.url;
    for (let retries = 0; ; retries++) {
      const { status, text, headers } = await this.exchange(path, request);
      if (status >= 300 && status < 400) {
        throw new InputError(
          message('{address} redirects ({status}). Redirects are not followed, so give the final address.', {
            address,
            status,
          }),
        );
      }
      if (retries >= (MOST_RETRIES[status] ?? 0)) return { status, text };
      const askedMs = askedPauseMs(headers);
      const waitMs = Number.isNaN(askedMs) ? FIRST_PAUSE_MS * 2 ** retries : askedMs;
      if (waitMs > LONGEST_PAUSE_MS) {
        throw new InputError(
          message('{address} asks for a pause of {minutes} minutes ({status}). Try again then.', {
            address,
            status,
            minutes: Math.ceil(waitMs / 60_000),
          }),
        );
      }
      onPause?.(waitMs);
      await sleep(waitMs, undefined, { signal });
    }
  }

  private async exchange(path: string, request: RequestInit, mayRepeat = true): Promise<Reply & { headers: Headers }> {
    const { timeoutMs, signal } = this.connection;
    const address = this.search.url;
    signal?.throwIfAborted();
    const controller = new AbortController();
    const abort = () => controller.abort();
    const timer = setTimeout(abort, timeoutMs);
    signal?.addEventListener('abort', abort);
    try {
      // A redirect could take the credentials to another host.
      const response = await fetch(address + path, {
        ...request,
        headers: this.headers,
        redirect: 'manual',
        signal: controller.signal,
      });
      const body = await readBody(response.body, MAX_REPLY_MIB * 2 ** 20, tooLarge);
      return { status: response.status, headers: response.headers, text: body.toString() };
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof InputError) throw error;
      if (controller.signal.aborted)
        throw new InputError(
          message('{address} did not answer within {seconds} s.', { address, seconds: String(timeoutMs / 1000) }),
        );
      const { cause, message: detail } = error as Error & { cause?: NodeJS.ErrnoException };
      if (mayRepeat && DROPPED.has(cause?.code ?? '')) return this.exchange(path, request, false);
      throw new InputError(
        message('{address} gave no answer ({cause}).', { address, cause: cause?.code ?? cause?.message ?? detail }),
      );
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }
}
