import { findCompression } from '../bytes/compression';
import { ByteWindow, joinChunks } from '../bytes/window';
import { asText, unwrapJson, type JsonObject } from '../json/values';
import { FIXED_LIMITS } from '../limits';
import type { RecordWriter } from './writer';

const BINARY_TYPES = /^(image|audio|video|font)\/|octet-stream|protobuf|wasm|font|pdf|zip|amazon\.eventstream/i;
const strictUtf8 = new TextDecoder('utf-8', { fatal: true });

function fromBase64(text: string): Uint8Array {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

const fromHex = (text: string): Uint8Array => Uint8Array.from(text.match(/../g) ?? [], (pair) => parseInt(pair, 16));

/** Polly.JS writes a JSON array of the chunks as they arrived, still compressed: in base64, or earlier in hex. */
function toBytes(text: string, decode: (chunk: string) => Uint8Array): Uint8Array {
  const list = text.startsWith('[') ? unwrapJson(text) : undefined;
  const chunks = (Array.isArray(list) ? list.map(asText) : [text]).map(decode);
  const bytes = joinChunks(chunks);
  const unpack = findCompression(bytes);
  // A cut-off stream still has its first events.
  return unpack
    ? joinChunks(
        unpack(new ByteWindow([bytes]), () => {}),
        FIXED_LIMITS.bodyBytes,
      )
    : bytes;
}

/** The response as text. Nothing where the file has none, or where it is no text. */
export function decodeBody(content: JsonObject, out: RecordWriter): string | undefined {
  const text = asText(content.text);
  const decode = content.encoding === 'base64' ? fromBase64 : content._isBinary === true ? fromHex : undefined;
  if (!decode || text === '') return text || undefined;
  const mimeType = asText(content.mimeType);
  if (BINARY_TYPES.test(mimeType)) return undefined;
  try {
    return strictUtf8.decode(toBytes(text, decode)) || undefined;
  } catch {
    if (/json|event-stream/i.test(mimeType)) out.note('body');
    return undefined;
  }
}
