/** The marks that an application adds itself, by hand or through the probes. */
import { compressionOf } from './http';
import { addSignal } from '../facts';
import { serverTimingPhases } from '../har/server-timing';
import type { Producer } from '../producer';
import { parseJson } from '../../formats/json/values';
import { numbersAt, textAt } from '../values';

const CHUNK_OFFSETS = 'ttft.chunk_offsets_ms';
const DIGESTED_OFFSETS = 'digest.chunk_offsets';
const SIGNALS = [
  { kind: 'content', name: 'ttft.first_content.received' },
  { kind: 'output', name: 'ttft.first_output.received' },
  { kind: 'chunk', name: 'ttft.first_chunk.received' },
] as const;

export const ttftMarks: Producer = {
  id: 'ttft-marks',
  title: 'ttft.* marks',
  digests: {
    // Zipkin and Jaeger have no lists, so the offsets arrive as text, which is soon too long to keep.
    [CHUNK_OFFSETS]: (text) => {
      const list = parseJson(text);
      return Array.isArray(list) ? { [DIGESTED_OFFSETS]: list.filter(Number.isFinite) } : undefined;
    },
  },
  recognises: (shape) => shape.has(CHUNK_OFFSETS) || shape.eventNames.some((name) => name.startsWith('ttft.')),
  read(span, facts, { config }) {
    for (const { kind, name } of SIGNALS) addSignal(facts, kind, span.eventMs(name), name, 'ttft-mark');
    facts.forwardedMs = span.eventMs('ttft.first_content.forwarded');
    facts.compression ??= compressionOf(textAt(span, 'ttft.content_encoding'));
    facts.lastForwardedMs = span.eventMs('ttft.last_content.forwarded');
    facts.paintedMs = span.eventMs('ttft.first_content.painted');

    const offsetsMs = (numbersAt(span, DIGESTED_OFFSETS) ?? numbersAt(span, CHUNK_OFFSETS))?.sort((a, b) => a - b);
    if (offsetsMs?.length) {
      addSignal(facts, 'content', offsetsMs[0], CHUNK_OFFSETS, 'ttft-mark');
      facts.chunks = { offsetsMs, contentOnly: true, evidence: CHUNK_OFFSETS };
      if (offsetsMs.length > 1) facts.streamed = true;
    }
    const serverTiming = textAt(span, 'ttft.server_timing');
    if (serverTiming !== undefined) serverTimingPhases(serverTiming, facts, config);
  },
};
