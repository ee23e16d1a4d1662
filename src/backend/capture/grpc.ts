/** OTLP/gRPC. Each export is one call with one message, which needs no more of gRPC than its framing and its status. */
import { createServer, type Http2Server, type IncomingHttpHeaders, type ServerHttp2Stream } from 'node:http2';
import { message } from '../../core/text/message';
import { MAX_BODY_BYTES, readExport, receive, unpack, type Signal } from './body';
import type { Intake } from './intake';
import { Refusal } from './refusal';

const METHODS: ReadonlyMap<string, Signal> = new Map([
  ['/opentelemetry.proto.collector.trace.v1.TraceService/Export', 'traces'],
  ['/opentelemetry.proto.collector.logs.v1.LogsService/Export', 'logs'],
  ['/opentelemetry.proto.collector.metrics.v1.MetricsService/Export', 'metrics'],
]);

/** A message follows a byte that says whether it is compressed, and four with its length. */
const FRAME_HEADER_BYTES = 5;

/** gRPC's codes for a refusal's HTTP status. Exporters retry after the last one. */
const CODES = { invalidArgument: 3, permissionDenied: 7, resourceExhausted: 8, unimplemented: 12, unavailable: 14 };
const CODE_OF_STATUS: Readonly<Record<number, number>> = {
  400: CODES.invalidArgument,
  403: CODES.permissionDenied,
  413: CODES.resourceExhausted,
  503: CODES.unavailable,
};

const REPLY_HEADERS = { ':status': 200, 'content-type': 'application/grpc', 'grpc-accept-encoding': 'gzip' };

const isGrpc = (headers: IncomingHttpHeaders) =>
  /^application\/grpc(\+proto)?(;|$)/i.test(headers['content-type'] ?? '');

async function messageOf(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<Buffer> {
  const frame = await receive(stream, FRAME_HEADER_BYTES + MAX_BODY_BYTES);
  if (frame.length < FRAME_HEADER_BYTES || frame.readUInt32BE(1) !== frame.length - FRAME_HEADER_BYTES)
    throw new Refusal(400, message('The call does not hold one whole gRPC message.'));
  return unpack(frame.subarray(FRAME_HEADER_BYTES), frame[0] === 0 ? undefined : String(headers['grpc-encoding']));
}

async function answer(stream: ServerHttp2Stream, headers: IncomingHttpHeaders, intake: Intake): Promise<void> {
  if (!isGrpc(headers)) throw new Refusal(415, message('A sender used HTTP/2 without gRPC. Have it use HTTP/1.1.'));
  intake.admit({ ...headers, host: headers[':authority'] ?? headers.host });
  const signal = METHODS.get(headers[':path'] ?? '');
  if (!signal) throw new Refusal(404, message("Only OTLP's Export calls are received."));
  intake.keep(readExport(await messageOf(stream, headers), 'protobuf', signal));
  // An empty message means that everything was accepted.
  stream.respond(REPLY_HEADERS, { waitForTrailers: true });
  stream.once('wantTrailers', () => stream.sendTrailers({ 'grpc-status': 0 }));
  stream.end(Buffer.alloc(FRAME_HEADER_BYTES));
}

function refuse(stream: ServerHttp2Stream, headers: IncomingHttpHeaders, { status, message: reason }: Refusal): void {
  const code = CODE_OF_STATUS[status] ?? CODES.unimplemented;
  const outcome = { 'grpc-status': code, 'grpc-message': encodeURI(reason) };
  // Any other client would take gRPC's 200 for an acknowledgement.
  stream.respond(isGrpc(headers) ? { ...REPLY_HEADERS, ...outcome } : { ':status': status }, { endStream: true });
  stream.resume();
}

/** It listens nowhere itself: hand it connections. */
export function grpcReceiver(intake: Intake): Http2Server {
  return createServer().on('stream', (stream: ServerHttp2Stream, headers) => {
    // A sender that hangs up gets no acknowledgement, and there is no more to do about it.
    stream.on('error', () => undefined);
    answer(stream, headers, intake).catch((error: unknown) => {
      if (!stream.destroyed && !stream.closed) refuse(stream, headers, intake.refusalFor(error));
    });
  });
}
