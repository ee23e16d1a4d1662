/** /metrics pages in a file. A sample has a timestamp of its own, or takes the time from a line before its page. */
import type { StoreBuilder } from '../../store/builder';
import { isKeptMetric, type SeriesWriter } from '../../store/series-table';
import type { ByteWindow } from '../bytes/window';
import { LONGEST_LINE, PageTypes, sampleIn, type PageSample } from './exposition';
import { readLines } from './lines';
import { timeInLine } from './page-time';

const DESCRIPTION = /^#\s*(HELP|TYPE|UNIT|EOF)\b/;
/** `timestamp 1790000000` has the form of a sample. */
const TIME_WORD = /^(time|timestamp|ts|date|epoch|now|at|t|scraped?(_at|_time)?):?$/i;
/** Most lines are buckets, and are passed over before they are parsed. */
const BUCKET = /^[\w:]+_bucket\{/;

function sampleOf(line: string): PageSample | undefined {
  const sample = sampleIn(line);
  return sample && !TIME_WORD.test(sample.selector) ? sample : undefined;
}

export function arePages(lines: readonly string[]): boolean {
  const samples = lines.filter((line) => /[_:{]/.test(sampleOf(line)?.selector ?? ''));
  if (lines.some((line) => /^# TYPE \S+ (counter|gauge|histogram|summary|untyped|unknown)$/.test(line))) return true;
  return (
    samples.length > 0 && lines.every((line) => line[0] === '#' || sampleOf(line) || timeInLine(line.slice(0, 200)))
  );
}

export function* readPages(window: ByteWindow, builder: StoreBuilder): Generator<void> {
  const { file } = builder;
  const types = new PageTypes();
  const series = new Map<string, { writer: SeriesWriter; page: number }>();
  let pageEpochMs: number | undefined;
  let page = 0;
  file.format = 'prometheus-text';
  file.hasOnlyMetrics = true;

  yield* readLines(window, (line, place, isCut) => {
    if (BUCKET.test(line)) return;
    if (DESCRIPTION.test(line)) return types.note(line);
    const sample = sampleOf(line);
    if (!sample) {
      // A damaged sample may hold a number that looks like a time.
      const time = line.length > LONGEST_LINE || /^[a-z]\w*[_:]\w+[{ ]\S/.test(line) ? undefined : timeInLine(line);
      if (time) [pageEpochMs, page] = [time.epochMs, page + 1];
      if (time?.hasZone === false) file.problems.note('noZone', place);
      if (!time && line[0] !== '#' && /\w/.test(line)) file.problems.note(isCut ? 'cutOff' : 'text', place);
      return;
    }
    if (!isKeptMetric(sample.name)) return;
    let known = series.get(sample.selector);
    if (!known) series.set(sample.selector, (known = { writer: builder.seriesWriter(types.headOf(sample)), page: 0 }));
    // The same series again, with no new time, is from a page whose time nobody wrote down.
    const epochMs = sample.epochMs ?? (known.page === page ? undefined : pageEpochMs);
    if (epochMs === undefined) return file.problems.note('untimedMetrics', place);
    known.page = page;
    known.writer.add(epochMs, sample.value);
    file.metrics++;
  });
}
