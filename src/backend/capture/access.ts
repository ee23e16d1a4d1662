/** Listening on loopback does not keep out web pages: any site can make the user's browser send there. */
import type { IncomingHttpHeaders } from 'node:http';
import { printable } from '../../core/privacy';
import { message, type Text } from '../../core/text/message';
import { Refusal } from './refusal';

export const OTLP_HTTP_PORT = 4318;
export const OTLP_GRPC_PORT = 4317;

const LOOPBACK = /^(([a-z\d-]+\.)*localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i;

export const isLoopback = (host: string): boolean => LOOPBACK.test(host);

/** `https://app.example.com/` as a browser would send it, or undefined if it is no web origin. */
export function originOf(text: string): string | undefined {
  return /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text).origin : undefined;
}

const shown = (text: string) => printable(text.slice(0, 100));

/** As it calls itself, such as `OTel-OTLP-Exporter-Python/1.40.0`. */
export const senderOf = ({ 'user-agent': name }: IncomingHttpHeaders): Text =>
  name ? `"${shown(name)}"` : message('A sender');

export function checkAccess({ host = '', origin }: IncomingHttpHeaders, allowedOrigins: readonly string[]): void {
  // A name that an attacker points at 127.0.0.1 makes their page same-origin, and only Host gives that away.
  if (!isLoopback(host)) {
    throw new Refusal(403, message('The Host "{host}" is not this machine. Send to localhost.', { host: shown(host) }));
  }
  if (origin === undefined || allowedOrigins.includes(origin)) return;
  if (/^https?:\/\//.test(origin) && isLoopback(origin.replace(/^https?:\/\//, ''))) return;
  throw new Refusal(403, message('The origin "{origin}" is not allowed to send traces.', { origin: shown(origin) }));
}
