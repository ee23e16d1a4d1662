import { shareText } from '../text/excerpt';
import { joined, message, translatable, type Text } from '../text/message';
import type { Limits } from './limits';
import type { Problem } from './types';

const MESSAGES = {
  cutOff: translatable('The file is cut off at {places}. Every complete record before that was read.'),
  damaged: translatable('Damaged records were skipped: {count}, at {places}.'),
  damagedArchive: translatable('The compressed data is damaged or cut off near {places}.'),
  checksum: translatable(
    "The archive's checksum shows that this file is damaged, so what was read of it may be wrong.",
  ),
  tooLarge: translatable(
    'Records of more than {recordMiB} MiB were skipped, in text with the rest of their line: {count}, at {places}. The setting is limits.recordMiB in ttft-lens.json.',
  ),
  tooDeep: translatable(
    'Records that are too deeply nested, with more than {nesting} levels, were skipped: {count}, at {places}. The setting is limits.nesting in ttft-lens.json.',
  ),
  clipped: translatable(
    'Traces that began in the chosen time lack spans that began long after it: {count}, at {places}. Choose a later end.',
  ),
  incomplete: translatable('Records that lack an id or a time were skipped: {count}, at {places}.'),
  unrecognised: translatable('JSON values that are no known kind of record were skipped: {count}, at {places}.'),
  text: translatable('Lines of other text were skipped: {count}, at {places}.'),
  untimedMetrics: translatable(
    'Metrics with no time were skipped: {count}, at {places}. Write the output of "date -u" before each saved page, or let "ttft-lens capture --scrape URL" save them.',
  ),
  langfuseTraces: translatable(
    'Langfuse traces without their observations were skipped: {count}, at {places}. Export the Observations table instead.',
  ),
  zipkinV1: translatable('Zipkin v1 spans were skipped: {count}, at {places}. Export them from the v2 API instead.'),
  sentry: translatable(
    "Sentry's own format is not read. Records skipped: {count}. Send the spans to an OpenTelemetry exporter too, and open its OTLP.",
  ),
  datadog: translatable(
    "Datadog's own format is not read. Records skipped: {count}. Export OTLP instead: the Collector's datadog receiver and file exporter convert it.",
  ),
  xray: translatable(
    "AWS X-Ray's own format is not read. Records skipped: {count}. Export OTLP instead: the Collector's awsxray receiver and file exporter convert it.",
  ),
  k6: translatable(
    'k6 results hold metrics and no spans, and are not read. Records skipped: {count}. Export the traces of the service under test, or use "ttft-lens measure".',
  ),
  'vllm-bench': translatable(
    "Runs of vLLM's benchmark that hold only a summary, and no requests, were skipped: {count}. Run it with --save-result --save-detailed.",
  ),
  'sglang-bench': translatable(
    "Runs of SGLang's benchmark that hold only a summary, and no requests, were skipped: {count}. Run it with --output-details.",
  ),
  guidellm: translatable(
    'GuideLLM benchmarks that hold only a summary, and no requests, were skipped: {count}. Run it without sampling: leave out --output-sampling, --sample-requests, or sample_size in --metrics.',
  ),
  aiperf: translatable(
    "This is AIPerf's summary, which holds no requests. Open the profile_export.jsonl beside it, which --export-level records writes.",
  ),
  llmperf: translatable(
    "This is llmperf's summary, which holds no requests. Open the …_individual_responses.json beside it, which --results-dir writes.",
  ),
  unreadParent: translatable(
    'Spans whose parent cannot be read count as requests of their own: {count}, at {places}. Give its id as parent_id.',
  ),
  noParents: translatable(
    'No span in this file names a parent, so each counts as a request of its own: {count}. If they have parents, export those as parent_id.',
  ),
  noZone: translatable(
    'Times that name no zone were read as UTC: {count}, at {places}. Lengths are right, but the time of day may not be.',
  ),
  durationUnit: translatable(
    'Durations that name no unit were read in the unit of their start time, or beside a date as milliseconds: {count}, at {places}. To be sure, name the field duration_ms, duration_us, duration_ns or duration_s.',
  ),
  timeUnit: translatable(
    'Spans whose start is neither an ISO 8601 date nor a number of a known unit were skipped: {count}, at {places}. Write 2026-09-21T14:00:00.123Z, or name the unit, as in start_ms.',
  ),
  thousands: translatable(
    'Rows with a number such as 1.200 were read with its point as the decimal mark: {count}, at {places}. If it separates thousands, export the table without that.',
  ),
  tableRow: translatable('Rows that do not fit the header of their table were skipped: {count}, at {places}.'),
  unreadEvents: translatable('Spans whose events cannot be read were kept without them: {count}, at {places}.'),
  duplicate: translatable('Repeated spans are counted once: {count}, at {places}.'),
  noEnd: translatable('Spans that lack a start or an end have no known length: {count}, at {places}.'),
  noStart: translatable('Entries without a readable start time keep only their length: {count}, at {places}.'),
  noProcess: translatable('Spans whose process is missing have no service: {count}, at {places}.'),
  negative: translatable('Spans that end before they start have no known length: {count}, at {places}.'),
  eventUnit: translatable('Event times in the wrong unit were converted: {count}.'),
  eventTime: translatable('Events without a time were skipped: {count}, in the spans at {places}.'),
  messageClock: translatable(
    'Stream messages timed on another clock than their request were read without times: {count}, at {places}.',
  ),
  body: translatable('Response bodies that cannot be decoded were skipped: {count}, at {places}.'),
  pulledSample: translatable(
    'This file was pulled as a sample of {share} of the traces, chosen by id. Counts are not scaled up.',
  ),
  pulledIncomplete: translatable('The pull that wrote this file did not get all that matched its search.'),
  pulledCut: translatable('Traces that may have been cut or still running when they were pulled: {count}.'),
  unattachedLog: translatable('Log records that name no span of these files were skipped: {count}, at {places}.'),
};

export type ProblemKind = keyof typeof MESSAGES;

/** A place in a file's unpacked content. Binary formats have no lines, and give line 0. */
export interface Place {
  readonly line: number;
  readonly offset: number;
}

/** Notes a problem in the file with this index. */
export type Note = (file: number, kind: ProblemKind, place: Place) => void;

const PLACES_SHOWN = 3;

const describePlace = ({ line, offset }: Place): Text =>
  line > 0 ? message('line {line} (byte {offset})', { line, offset }) : message('byte {offset}', { offset });

/** The problems of one file. Many of one kind become one message, with their count and the first places. */
export class ProblemLog {
  private readonly tallies = new Map<ProblemKind, { count: number; places: Place[]; hasMore: boolean }>();
  /** Where the file says that it holds only this share of the traces. */
  sample: number | undefined;

  constructor(private readonly limits: Limits) {}

  copy(): ProblemLog {
    const copy = new ProblemLog(this.limits);
    copy.sample = this.sample;
    for (const [kind, tally] of this.tallies) copy.tallies.set(kind, { ...tally, places: [...tally.places] });
    return copy;
  }

  note(kind: ProblemKind, { line, offset }: Place, count = 1): void {
    let tally = this.tallies.get(kind);
    if (!tally) this.tallies.set(kind, (tally = { count: 0, places: [], hasMore: false }));
    tally.count += count;
    if (tally.places.some((place) => place.offset === offset)) return;
    if (tally.places.length === PLACES_SHOWN) {
      tally.hasMore = true;
      if (offset > tally.places[PLACES_SHOWN - 1]!.offset) return;
      tally.places.pop();
    }
    tally.places.push({ line, offset });
    tally.places.sort((a, b) => a.offset - b.offset);
  }

  has(kind: ProblemKind): boolean {
    return this.tallies.has(kind);
  }

  message(kind: ProblemKind): Text | undefined {
    const tally = this.tallies.get(kind);
    if (!tally) return undefined;
    const places = joined([...tally.places.map(describePlace), ...(tally.hasMore ? ['…'] : [])], ', ');
    // A setting is quoted as it would be typed, with no separators.
    const [nesting, recordMiB] = [String(this.limits.nesting), String(this.limits.recordMiB)];
    return message(MESSAGES[kind], {
      count: tally.count,
      places,
      nesting,
      recordMiB,
      share: shareText(this.sample ?? 1),
    });
  }

  list(path: string): Problem[] {
    const kinds = (Object.keys(MESSAGES) as ProblemKind[]).filter((kind) => this.has(kind));
    return kinds.map((kind) => ({ path, message: this.message(kind)! }));
  }
}
