import type { Config } from './config/schema';
import { readChunks } from './formats';
import type { TraceSet } from './requests/trace-set';
import { digests } from './producers';
import { buildSet } from './requests';

/** Opens files that are already in memory, in any text format, as one set. */
export function setFromText(text: string | readonly string[], config?: Config): TraceSet {
  const encoder = new TextEncoder();
  const files = [text].flat().map((content, at) => ({ path: `text-${at + 1}`, chunks: [encoder.encode(content)] }));
  return buildSet(readChunks(files, { digests, limits: config?.limits }), config);
}
