/** The Collector's file exporter: each record is a 4-byte big-endian length, then protobuf, or zstd around either encoding. */
import type { StoreBuilder } from '../../store/builder';
import type { ProblemLog } from '../../store/problems';
import { unzstd, ZSTD_MAGIC } from '../bytes/zstd';
import { ByteWindow, startsWith, type Chunks } from '../bytes/window';
import { NEWLINE, OPEN_OBJECT, QUOTE } from '../json/cursor';
import { readText } from '../json/text-reader';
import { findGroup, readProtobuf } from './protobuf';

const PREFIX_BYTES = 4;
/** The length prefix, and enough of the record to recognise its encoding. */
const HEAD_BYTES = 16;

interface Frame {
  readonly offset: number;
  readonly content: ByteWindow;
}

/** The length of the record that begins these bytes, if one seems to. */
function frameLength(head: Uint8Array): number | undefined {
  // No text starts with a byte below a tab.
  if (head[0]! >= 0x09) return undefined;
  const length = head.subarray(0, PREFIX_BYTES).reduce((sum, byte) => sum * 256 + byte, 0);
  if (length === 0) return undefined;
  const body = head.subarray(PREFIX_BYTES);
  const isKnown = startsWith(body, ZSTD_MAGIC) || startsWith(body, [OPEN_OBJECT, QUOTE]);
  return isKnown || (findGroup(body)?.end ?? Infinity) <= length ? length : undefined;
}

/** An empty request is a length of 0 and nothing else. */
const isEmptyFrame = (head: Uint8Array): boolean => startsWith(head, [0, 0, 0, 0]);

export const isFramed = (head: Uint8Array): boolean =>
  frameLength(isEmptyFrame(head) ? head.subarray(PREFIX_BYTES) : head) !== undefined;

function* splitFrames(window: ByteWindow, problems: ProblemLog): Generator<Frame> {
  let isLost = false;
  for (; window.has(1); window.release()) {
    const { offset } = window;
    const head = window.look(HEAD_BYTES);
    const length = frameLength(head);
    if (!isLost && isEmptyFrame(head)) window.position += PREFIX_BYTES;
    else if (length === undefined || length > window.maxRecordBytes) {
      const kind = head.length < HEAD_BYTES ? 'cutOff' : length === undefined ? 'damaged' : 'tooLarge';
      if (!isLost) problems.note(kind, { line: 0, offset });
      isLost = true;
      window.position++;
    } else {
      window.position += PREFIX_BYTES;
      const body = window.look(length);
      if (body.length < length) problems.note('cutOff', { line: 0, offset });
      window.position += body.length;
      isLost = false;
      const onDamage = () => problems.note('damagedArchive', { line: 0, offset });
      const packed = new ByteWindow([body]);
      yield {
        offset,
        content: startsWith(body, ZSTD_MAGIC)
          ? new ByteWindow(unzstd(packed, onDamage), window.maxRecordBytes)
          : packed,
      };
    }
  }
}

function* asLines(first: Frame, others: Iterable<Frame>): Chunks {
  yield* first.content.rest();
  for (const { content } of others) {
    yield Uint8Array.of(NEWLINE);
    yield* content.rest();
  }
}

export function* readFrames(window: ByteWindow, builder: StoreBuilder): Generator<void> {
  const frames = splitFrames(window, builder.file.problems);
  for (const frame of frames) {
    if (frame.content.look(1)[0] === OPEN_OBJECT) yield* readText(asLines(frame, frames), builder);
    else yield* readProtobuf(frame.content, builder, frame.offset);
    if (window.isPauseDue()) yield;
  }
}
