/**
 * Text is read as a series of JSON objects with anything between them. That covers one document, an array, JSON lines,
 * objects printed one after another, a program's log lines among them, and whatever follows a damaged place.
 */
import { cached } from '../../lists';
import type { StoreBuilder } from '../../store/builder';
import type { Place } from '../../store/problems';
import type { Chunks } from '../bytes/window';
import { asDamage, type Damage } from '../damage';
import { OtlpJsonReader } from '../otlp/json';
import { CLOSE_ARRAY, CLOSE_OBJECT, COMMA, JsonCursor, NEWLINE, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from './cursor';
import { DocumentReader } from './document-reader';
import { isAtInspected, readInspected } from './inspected';

/** After damage, bytes are read again to find the records among them, but only so many times over. */
const REREAD_FACTOR = 4;
const REREAD_ALLOWANCE = 1 << 20;
/** How much white space may stand between a brace and the first key. */
const LOOKAHEAD = 1024;

/** Control characters count, and so do the bytes of a byte order mark, which joined files have in the middle. */
const isBlank = (byte: number): boolean => byte <= 0x20 || byte === 0xef || byte === 0xbb || byte === 0xbf;

/** The end of a text that ended cleanly after a line, from where more lines can be read. */
export interface ResumePoint extends Place {
  readonly otlpRequests: number;
}

const START: ResumePoint = { line: 1, offset: 0, otlpRequests: 0 };

const MAY_MATTER = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number([NEWLINE, OPEN_OBJECT, OPEN_ARRAY, CLOSE_ARRAY].includes(byte)),
);

/** One for all the files of a set: it is large, and what it has learnt from one file's bytes speeds up the next. */
const readers = new WeakMap<StoreBuilder, { cursor: JsonCursor; otlp: OtlpJsonReader }>();

const readerFor = (builder: StoreBuilder) =>
  cached(readers, builder, () => {
    const cursor = new JsonCursor([], builder.limits);
    return { cursor, otlp: new OtlpJsonReader(cursor, builder) };
  });

class TextReader {
  private readonly cursor: JsonCursor;
  private readonly documents: DocumentReader;
  /** Arrays around the documents that are still open. */
  private openArrays = 0;
  private sawArray = false;
  /** What the current line holds outside documents. Its brackets count only if it has no other text. */
  private lineBrackets = 0;
  private lineText: Place | undefined;
  private isAtLineStart = true;
  private rereadBytes = 0;
  private furthestOffset = 0;

  constructor(
    chunks: Chunks,
    private readonly builder: StoreBuilder,
    from: ResumePoint,
  ) {
    const { cursor, otlp } = readerFor(builder);
    otlp.leaveGroups();
    this.cursor = cursor;
    this.cursor.restart(chunks, from.offset);
    this.cursor.line = from.line;
    this.cursor.release();
    this.documents = new DocumentReader(cursor, otlp, builder);
    this.documents.otlpRequests = from.otlpRequests;
  }

  *read(): Generator<void, ResumePoint | undefined> {
    const { cursor, documents } = this;
    const { file } = this.builder;
    for (; cursor.has(1); cursor.release()) {
      if (cursor.isPauseDue()) yield;
      if (!this.isAtObject()) {
        if (isAtInspected(cursor)) this.readInspected();
        else this.passByte();
        continue;
      }
      const start = cursor.offset;
      if (this.isAtLineStart) documents.isRecovering = false;
      this.endGap();
      try {
        yield* documents.readDocument();
      } catch (thrown) {
        this.recover(asDamage(thrown), start);
      }
    }
    const endsCleanly = this.isAtLineStart && !documents.isRecovering && !documents.records.waitsForEnd;
    documents.records.close();
    this.endGap();
    if (this.openArrays > 0 && !file.problems.has('damaged') && !file.problems.has('cutOff')) {
      file.problems.note('cutOff', cursor.place);
    }
    if (file.format === 'otlp-json' && documents.otlpRequests > 1 && !this.sawArray) file.format = 'otlp-jsonl';
    const end = { ...cursor.place, otlpRequests: documents.otlpRequests };
    cursor.restart([]);
    return endsCleanly && !this.sawArray ? end : undefined;
  }

  private isAtObject(): boolean {
    const { cursor } = this;
    if (cursor.bytes[cursor.position] !== OPEN_OBJECT) return false;
    for (let ahead = 1; ahead < LOOKAHEAD && cursor.has(ahead + 1); ahead++) {
      const byte = cursor.bytes[cursor.position + ahead]!;
      if (byte > 0x20) return byte === QUOTE || byte === CLOSE_OBJECT;
    }
    return true;
  }

  private readInspected(): void {
    const { place } = this.cursor;
    this.endGap();
    const record = readInspected(this.cursor);
    if (record) this.documents.readConverted(record, place);
    else this.builder.file.problems.note('damaged', place);
  }

  private passByte(): void {
    const { cursor } = this;
    const byte = cursor.bytes[cursor.position]!;
    if (byte === NEWLINE) {
      this.endGap();
      cursor.line++;
    } else if (byte === OPEN_ARRAY) this.lineBrackets++;
    else if (byte === CLOSE_ARRAY) this.lineBrackets--;
    else if (byte !== COMMA && !isBlank(byte)) this.lineText ??= cursor.place;
    this.isAtLineStart = byte === NEWLINE || (this.isAtLineStart && byte === OPEN_ARRAY);
    cursor.position++;
    if (!this.isAtLineStart) this.passFiller();
  }

  /** Passes, in one go, the bytes that would change nothing. */
  private passFiller(): void {
    const { bytes, end } = this.cursor;
    const hasText = this.lineText !== undefined;
    let at = this.cursor.position;
    while (at < end && !MAY_MATTER[bytes[at]!] && (hasText || isBlank(bytes[at]!))) at++;
    this.cursor.position = at;
  }

  private endGap(): void {
    if (!this.documents.isRecovering) {
      if (this.lineText) this.builder.file.problems.note('text', this.lineText);
      else this.openArrays = Math.max(0, this.openArrays + this.lineBrackets);
    }
    this.sawArray ||= this.openArrays > 0;
    this.lineBrackets = 0;
    this.lineText = undefined;
    this.isAtLineStart = false;
  }

  /** Goes on from the start of the damaged record: it may have swallowed the beginning of a sound one. */
  private recover(damage: Damage, documentOffset: number): void {
    const { cursor, documents } = this;
    if (!documents.isRecovering && documentOffset >= this.furthestOffset) {
      this.builder.file.problems.note(damage.kind, damage.kind === 'cutOff' ? cursor.place : cursor.markPlace);
    }
    documents.isRecovering = true;
    this.openArrays = 0;
    this.furthestOffset = Math.max(this.furthestOffset, cursor.offset);
    if (damage.kind === 'tooLarge') return this.skipLine();
    this.rereadBytes += cursor.position - cursor.mark;
    if (this.rereadBytes < REREAD_ALLOWANCE + REREAD_FACTOR * this.furthestOffset) cursor.rewind();
    if (cursor.offset === documentOffset) cursor.position++;
  }

  private skipLine(): void {
    const { cursor } = this;
    cursor.release();
    cursor.seek([NEWLINE]);
  }
}

export const readText = (
  chunks: Chunks,
  builder: StoreBuilder,
  from = START,
): Generator<void, ResumePoint | undefined> => new TextReader(chunks, builder, from).read();
