/** An OTLP/HTTP receiver on loopback that appends what it gets to a file. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { InputError } from '../../core/formats/input-error';
import { BYTES, tagOf } from '../../core/formats/otlp/wire';
import { english, message, textOfError, type Text } from '../../core/text/message';
import { LineFile } from '../line-file';
import { checkAccess, originOf } from './access';
import { isProtobuf, readExport, type Signal } from './body';
import { listenOnLoopback } from './listen';
import { Refusal } from './refusal';

export interface CaptureOptions {
  readonly path: string;
  readonly port: number;
  /** Web origins that may send, besides those on this machine. */
  readonly allowedOrigins?: readonly string[];
  /** Hears each different reason for a refusal once. */
  onRefusal?(reason: Text): void;
}

export interface Capture {
  readonly port: number;
  /** What is in the file from this capture. */
  readonly counts: Readonly<Record<'spans' | 'logs', number>>;
  stop(): Promise<void>;
}

/** A reason can quote the sender, so there could be any number of different ones. */
const MAX_REASONS = 20;
const TLS_HANDSHAKE = 0x16;

function signalOf({ method, url = '' }: IncomingMessage): Signal {
  const signal = /^\/v1\/(traces|logs)\/?(\?|$)/.exec(url)?.[1] as Signal | undefined;
  if (!signal) throw new Refusal(404, message('Only /v1/traces and /v1/logs are received.'));
  if (method !== 'POST' && method !== 'OPTIONS') throw new Refusal(405, message('OTLP is sent with POST.'));
  return signal;
}

function allowCrossOrigin({ headers }: IncomingMessage, response: ServerResponse): void {
  if (headers.origin === undefined) return;
  response.setHeader('access-control-allow-origin', headers.origin);
  // A beacon is always sent with credentials.
  response.setHeader('access-control-allow-credentials', 'true');
  response.setHeader('access-control-allow-headers', headers['access-control-request-headers'] ?? 'content-type');
  response.setHeader('access-control-allow-private-network', 'true');
  response.setHeader('access-control-max-age', '600');
}

/** An empty message, in the sender's encoding, means that everything was accepted. */
function acknowledge(request: IncomingMessage, response: ServerResponse): void {
  const [type, body] = isProtobuf(request) ? ['application/x-protobuf', ''] : ['application/json', '{}'];
  response.writeHead(200, { 'content-type': type }).end(body);
}

/** `google.rpc.Status` with only its message, which is field 2. */
function statusAsProtobuf(text: string): Buffer {
  const bytes = Buffer.from(text);
  const header = [tagOf(2, BYTES)];
  let { length } = bytes;
  for (; length > 0x7f; length >>= 7) header.push((length & 0x7f) | 0x80);
  return Buffer.concat([Buffer.from([...header, length]), bytes]);
}

/** OTLP asks for a `Status` in the sender's encoding. */
function refuse(request: IncomingMessage, response: ServerResponse, refusal: Refusal): void {
  const [type, body] = isProtobuf(request)
    ? ['application/x-protobuf', statusAsProtobuf(refusal.message)]
    : ['application/json', JSON.stringify({ message: refusal.message })];
  response.writeHead(refusal.status, { 'content-type': type, 'x-content-type-options': 'nosniff' }).end(body);
  request.resume();
}

/** Why bytes that are no HTTP/1.1 came, where their start tells. The sender cannot be told, but the user can. */
function reasonForOtherProtocol(start: Buffer): Text | undefined {
  if (start[0] === TLS_HANDSHAKE) {
    return message(
      "A sender used https, as Go's exporter does by default. Give it an address that starts with http://, in OTEL_EXPORTER_OTLP_ENDPOINT.",
    );
  }
  return start.toString('latin1').startsWith('PRI * HTTP/2')
    ? message('A sender used gRPC or HTTP/2. Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf for it.')
    : undefined;
}

function checkedOrigins(origins: readonly string[]): string[] {
  return origins.map((text) => {
    const origin = originOf(text);
    if (origin !== undefined) return origin;
    throw new InputError(message('"{text}" is not an origin such as https://app.example.com.', { text }));
  });
}

export async function startCapture({ path, port, allowedOrigins = [], onRefusal }: CaptureOptions): Promise<Capture> {
  const origins = checkedOrigins(allowedOrigins);
  const counts = { spans: 0, logs: 0 };
  const reasons = new Set<string>();
  let file: LineFile | undefined;

  async function receive(request: IncomingMessage, response: ServerResponse): Promise<void> {
    checkAccess(request.headers, origins);
    allowCrossOrigin(request, response);
    const signal = signalOf(request);
    if (request.method === 'OPTIONS') return void response.writeHead(204).end();
    const { line, records } = await readExport(request, signal);
    if (!file) throw new Refusal(503, message('The capture has stopped.'));
    if (records > 0) file.append(line);
    counts[signal === 'traces' ? 'spans' : 'logs'] += records;
    acknowledge(request, response);
  }

  function tell(reason: Text | undefined): void {
    if (reason === undefined || reasons.has(english(reason)) || reasons.size >= MAX_REASONS) return;
    reasons.add(english(reason));
    onRefusal?.(reason);
  }

  const listening = await listenOnLoopback(port, {
    onRequest: (request, response) =>
      receive(request, response).catch((error: Error) => {
        if (request.socket.destroyed) return;
        // Exporters retry after 503, so nothing is lost if the disk gets room again.
        const refusal = error instanceof Refusal ? error : new Refusal(503, textOfError(error));
        refuse(request, response, refusal);
        tell(refusal.text);
      }),
    onOtherProtocol: (start) => tell(reasonForOtherProtocol(start)),
  });
  // Only now, so that a busy port leaves no file behind.
  try {
    file = new LineFile(path, { append: true });
  } catch (error) {
    await listening.close();
    throw error;
  }
  async function stop(): Promise<void> {
    if (!file) return;
    file.close();
    file = undefined;
    await listening.close();
  }
  return { port: listening.port, counts, stop };
}
