/** Our reports often lie beside the traces that they are about, and are then passed over without a warning. */
import { decodeUtf8 } from '../store/utf8';

const OPENINGS = [
  /^\{\s*"schemaVersion": ?\d+,/,
  /^\{"id":"[^\n]*?"llm":(true|false),/,
  /^id,traceId,name,startTime,status,llm,/,
  /^<!doctype html>[^]*<title>TTFT Lens/,
];

/** For a file that gave no record. `head` is its start. */
export const isOwnReport = (head: Uint8Array): boolean =>
  OPENINGS.some((opening) => opening.test(decodeUtf8(head).trimStart()));
