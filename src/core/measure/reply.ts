/** Reads a reply as it arrives, and keeps its times and counts. None of the answer's text is kept. */
import { answerReader } from '../producers/streams/inline-thinking';
import { createParser } from 'eventsource-parser';
import { classifyEvent, readBody, type StreamEvent } from '../producers/streams';
import type { ReplyFacts } from '../producers/streams/shape';

/** Of a reply that is not an event stream, no more than this is held. */
const MAX_WHOLE_LENGTH = 4 << 20;
const SSE_START = /^\s*(data|event|id|retry)?:/;

export class Reply {
  firstChunkMs: number | undefined;
  /** Reasoning or a tool call that came before any text. */
  firstOutputMs: number | undefined;
  readonly contentMs: number[] = [];
  readonly facts: ReplyFacts = {};
  readonly serverTiming: string[] = [];
  /** The stream's own last event was seen. */
  isComplete = false;
  /** The first event that reported an error, inside a 200. It is for the screen, and never for the file. */
  errorEvent: string | undefined;
  /** The body, where it is not an event stream. An error's message is in it. */
  whole = '';

  private isEventStream: boolean | undefined;
  private nowMs = 0;
  private readonly classOf = answerReader();
  private readonly parser = createParser({
    onEvent: ({ event, data }) => {
      if (data === '[DONE]') this.isComplete = true;
      else this.note(classifyEvent(event ?? '', data), data);
    },
    onComment: (comment) => {
      const timings = /^\s*server-timing:? (.*)/i.exec(comment)?.[1];
      if (timings) this.serverTiming.push(timings);
    },
  });

  constructor(contentType: string) {
    if (contentType.includes('event-stream')) this.isEventStream = true;
  }

  feed(text: string, atMs: number): void {
    this.nowMs = atMs;
    this.isEventStream ??= SSE_START.test(text);
    if (this.isEventStream) this.parser.feed(text);
    else if (this.whole.length < MAX_WHOLE_LENGTH) this.whole += text;
  }

  /** The body has come to its end. */
  finish(): void {
    if (this.isEventStream) return this.parser.feed('\n\n');
    // The server ignored the request for a stream, so all its text came with the last byte.
    const body = readBody(this.whole);
    if (body?.framing !== 'whole') return;
    for (const event of body.events) this.note(event, this.whole);
    this.isComplete = true;
  }

  private note(event: StreamEvent, data: string): void {
    const { class: _class, kind: _kind, known: _known, markup: _markup, ...facts } = event;
    const eventClass = this.classOf(event);
    Object.assign(this.facts, facts);
    this.firstChunkMs ??= this.nowMs;
    if (eventClass === 'text') this.contentMs.push(this.nowMs);
    else if (eventClass === 'end') this.isComplete = true;
    else if (eventClass === 'error') this.errorEvent ??= data;
    else if ((eventClass === 'reasoning' || eventClass === 'tool') && this.contentMs.length === 0) {
      this.firstOutputMs ??= this.nowMs;
    }
  }
}
