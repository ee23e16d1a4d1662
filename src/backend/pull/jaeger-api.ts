/** The HTTP API that Jaeger's own UI uses. */
import { InputError } from '../../core/formats/input-error';
import { parseExactly } from '../../core/formats/json/cursor';
import { asObject, asObjects, asText, type JsonObject } from '../../core/formats/json/values';
import { printable, safeQuote } from '../../core/privacy';
import { message } from '../../core/text/message';
import type { JaegerSearch } from '../../protocol/pull';

/** A reply becomes one string, and V8's longest has about 512 MiB. */
const MAX_REPLY_MIB = 400;

export interface Connection {
  readonly token?: string;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
}

export interface Reply<Item> {
  readonly items: readonly Item[];
  /** Jaeger can answer with some traces and a complaint about others. */
  readonly complaint: string | undefined;
}

export class JaegerApi {
  constructor(
    private readonly url: string,
    private readonly connection: Connection,
  ) {
    // `fetch` would quote it in its error.
    if (/[^ -~]/.test(connection.token ?? ''))
      throw new InputError(message('The token has characters that a header cannot hold.'));
  }

  async services(): Promise<string[]> {
    return (await this.get('services')).items.map((name) => printable(asText(name))).sort();
  }

  /** Both ends are inclusive. */
  async traces(search: JaegerSearch, limit: number): Promise<Reply<JsonObject>> {
    const { service, operation, tags, sinceEpochMs, untilEpochMs } = search;
    const query = new URLSearchParams({
      service,
      start: `${sinceEpochMs}000`,
      end: `${untilEpochMs}000`,
      limit: `${limit}`,
    });
    if (operation) query.set('operation', operation);
    if (Object.keys(tags).length > 0) query.set('tags', JSON.stringify(tags));
    const { items, complaint } = await this.get(`traces?${query}`);
    return { items: asObjects(items), complaint };
  }

  private async get(path: string): Promise<Reply<unknown>> {
    const { status, text } = await this.exchange(path);
    const args = { address: this.url, status };
    if (status >= 300 && status < 400) {
      throw new InputError(
        message('{address} redirects ({status}). Redirects are not followed, so give the final address.', args),
      );
    }
    if (status === 401 || status === 403)
      throw new InputError(message('{address} refused access ({status}). Check the token.', args));
    const body = objectIn(text);
    const complaint = this.complaintIn(body);
    if (status === 200 && Array.isArray(body.data)) return { items: body.data, complaint };
    if (complaint)
      throw new InputError(
        message('{address} answered with status {status}: {message}', { ...args, message: complaint }),
      );
    if (status !== 200) throw new InputError(message('{address} answered with status {status}.', args));
    if (body.data === null) return { items: [], complaint };
    throw new InputError(
      message("{address} did not answer as Jaeger's query API does. Give the address of Jaeger's UI.", args),
    );
  }

  private complaintIn({ errors }: JsonObject): string | undefined {
    return safeQuote(asText(asObjects(errors)[0]?.msg), this.connection.token) || undefined;
  }

  private async exchange(path: string): Promise<{ status: number; text: string }> {
    const { token, timeoutMs, signal } = this.connection;
    signal?.throwIfAborted();
    const controller = new AbortController();
    const abort = () => controller.abort();
    const timer = setTimeout(abort, timeoutMs);
    signal?.addEventListener('abort', abort);
    try {
      const headers = token ? { authorization: `Bearer ${token}` } : undefined;
      const response = await fetch(`${this.url}/api/${path}`, {
        headers,
        redirect: 'manual',
        signal: controller.signal,
      });
      return { status: response.status, text: await textOf(response) };
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof InputError) throw error;
      const address = this.url;
      if (controller.signal.aborted)
        throw new InputError(
          message('{address} did not answer within {seconds} s.', { address, seconds: String(timeoutMs / 1000) }),
        );
      const { cause, message: detail } = error as Error & { cause?: NodeJS.ErrnoException };
      throw new InputError(
        message('{address} gave no answer ({cause}).', { address, cause: cause?.code ?? cause?.message ?? detail }),
      );
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }
}

async function textOf({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    if ((bytes += chunk.length) > MAX_REPLY_MIB * 2 ** 20) {
      throw new InputError(
        message('One reply has more than {size} MiB. Ask for fewer traces at a time, with --page-size.', {
          size: MAX_REPLY_MIB,
        }),
      );
    }
  }
  return Buffer.concat(chunks).toString();
}

function objectIn(text: string): JsonObject {
  try {
    return asObject(parseExactly(text));
  } catch {
    return {};
  }
}
