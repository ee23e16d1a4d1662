/** OTLP/HTTP, as JSON or protobuf, also from web pages. */
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { BYTES, tagOf } from '../../core/formats/otlp/wire';
import { message } from '../../core/text/message';
import { MAX_BODY_BYTES, readExport, receive, tooLarge, unpack, type Signal } from './body';
import type { Intake } from './intake';
import { Refusal } from './refusal';

const isProtobuf = ({ headers }: IncomingMessage): boolean => /protobuf/i.test(headers['content-type'] ?? '');

function signalOf({ method, url = '' }: IncomingMessage): Signal {
  const signal = /^\/v1\/(traces|logs|metrics)\/?(\?|$)/.exec(url)?.[1] as Signal | undefined;
  if (!signal) throw new Refusal(404, message('Only /v1/traces, /v1/logs and /v1/metrics are received.'));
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

async function answer(request: IncomingMessage, response: ServerResponse, intake: Intake): Promise<void> {
  const { headers } = request;
  intake.admit(headers);
  allowCrossOrigin(request, response);
  const signal = signalOf(request);
  if (request.method === 'OPTIONS') return void response.writeHead(204).end();
  if (Number(headers['content-length']) > MAX_BODY_BYTES) throw tooLarge();
  const bytes = await unpack(await receive(request, MAX_BODY_BYTES), headers['content-encoding']);
  intake.keep(readExport(bytes, isProtobuf(request) ? 'protobuf' : 'json', signal));
  acknowledge(request, response);
}

/** It listens nowhere itself: hand it connections. */
export const httpReceiver = (intake: Intake): Server =>
  createServer((request, response) =>
    answer(request, response, intake).catch((error: unknown) => {
      if (!request.socket.destroyed) refuse(request, response, intake.refusalFor(error));
    }),
  );
