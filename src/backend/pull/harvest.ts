/** What a pull has saved so far: each trace once, within the limit, with a word for all that may be missing. */
import { pullNote } from '../../core/formats/records/pull-note';
import { present } from '../../core/lists';
import { shareText } from '../../core/text/excerpt';
import { message, type Message, type Text } from '../../core/text/message';
import type { Search } from '../../protocol/pull';
import type { LineFile } from '../line-file';
import { extentOf, lacksParent, mayBeCut, type Trace } from './trace';

/** A span is exported when it has ended, so the root of a request that is still running is in no store yet. */
const ARRIVING_MS = 60_000;

export class LimitReached extends Error {}

export class Harvest {
  private readonly ids = new Set<string>();
  /** By template, so that each kind is said once. */
  private readonly said = new Map<string, Text>();
  private isIncomplete = false;
  private cutTraces = 0;
  private arrivingTraces = 0;

  constructor(
    private readonly search: Search,
    private readonly file: LineFile,
  ) {}

  /** Of traces, or of series. */
  get count(): number {
    return this.ids.size;
  }

  /** How many more traces it takes to learn that the limit is passed. */
  get room(): number {
    return (this.search.limit ?? Infinity) + 1 - this.count;
  }

  has(id: string): boolean {
    return this.ids.has(id);
  }

  /** Throws `LimitReached` for the first trace past the limit. */
  addTrace(trace: Trace): void {
    if (this.has(trace.id)) return;
    const { limit, sample } = this.search;
    if (this.count === limit) {
      this.warnOfLoss(
        message(
          'The limit was reached, and more traces match. The {limit} saved are those that the store gave first. For a fair choice, take a sample instead.',
          { limit },
        ),
      );
      throw new LimitReached();
    }
    // First, so that even the file of a killed pull says it.
    if (this.count === 0 && sample !== undefined) this.file.append(pullNote({ sample }));
    this.addLine(trace.record, [trace.id]);
    const isOpen = lacksParent(trace.spans) || trace.spans.some(({ endMs }) => Number.isNaN(endMs));
    if (isOpen && extentOf(trace.spans).toMs > Date.now() - ARRIVING_MS) this.arrivingTraces++;
    else if (mayBeCut(trace)) this.cutTraces++;
  }

  /** `ids` are of the traces or the series that the line adds to. */
  addLine(record: object, ids: readonly string[]): void {
    this.file.append(JSON.stringify(record));
    for (const id of ids) this.ids.add(id);
  }

  warn(text: Message): void {
    if (!this.said.has(text.template)) this.said.set(text.template, text);
  }

  /** The file will say that it is incomplete. */
  warnOfLoss(text: Message): void {
    this.isIncomplete = true;
    this.warn(text);
  }

  /** Ends the file with what its readers must know. */
  writeNote(endedEarly: boolean): void {
    const incomplete = endedEarly || this.isIncomplete || undefined;
    const cutTraces = this.cutTraces + this.arrivingTraces || undefined;
    if (this.count > 0 && (incomplete || cutTraces)) this.file.append(pullNote({ incomplete, cutTraces }));
  }

  warnings(): Text[] {
    const { cutTraces, arrivingTraces, count, search } = this;
    return present([
      ...this.said.values(),
      cutTraces > 0 &&
        message(
          'Traces that lack a parent span, or ran past the time that was searched, may be cut: {count}. Either the store does not have the rest, or a longer --margin finds it.',
          { count: cutTraces },
        ),
      arrivingTraces > 0 &&
        message('Traces of the last minute that lack a parent span or an end may still be running: {count}.', {
          count: arrivingTraces,
        }),
      count > 0 &&
        search.sample !== undefined &&
        message('This is a sample of {share} of the traces, chosen by id. Counts are not scaled up.', {
          share: shareText(search.sample),
        }),
    ]);
  }
}
