/** Why a file gave nothing. The messages describe content and never quote it, since it may be private. */
import type { FileReport } from '../store/file-report';
import { decodeUtf8 } from '../store/utf8';
import { joined, message, type Text } from '../text/message';
import { aboutFile, InputError } from './input-error';
import { TIME_COLUMN } from './metrics/grafana-csv';

const FILES_NAMED = 20;

/** Each of these is the whole reason where a file gave nothing. */
const TELLING_PROBLEMS = [
  'sentry',
  'datadog',
  'xray',
  'k6',
  'vllm-bench',
  'sglang-bench',
  'guidellm',
  'aiperf',
  'llmperf',
  'langfuseTraces',
  'zipkinV1',
  'damagedArchive',
  'timeUnit',
  'untimedMetrics',
  'incomplete',
  'tableRow',
] as const;

/** One with no series. */
const PROMETHEUS_REPLY = /^\s*\{\s*"status": ?"\w+",\s*"data": ?\{\s*"resultType"/;
const PROMETHEUS_FAILURE = /^\s*\{\s*"status": ?"error",\s*"errorType"/;

function describeText(text: string): Text | undefined {
  if (text === '') return message('The file is empty.');
  if (/^<(!doctype html|html|head|body|meta|title|!--)/i.test(text)) {
    return message('The file is an HTML page, not a trace. A download may have saved a sign-in or error page instead.');
  }
  if (text.startsWith('<')) return message('The file holds XML or HTML, not a trace.');
  if (text.startsWith('version https://git-lfs'))
    return message('The file is a Git LFS pointer. Run "git lfs pull" to get it.');
  if (text.startsWith('PAR1'))
    return message('The file holds Parquet, which cannot be read. Export JSON lines or CSV instead.');
  if (/^\[\s*\]$|^\{\s*\}$/.test(text)) return message('The file holds an empty JSON list or object.');
  if (/^(null|true|false|[\d.-]+|"[^\n]*")$/.test(text))
    return message('The file holds a single JSON value, not a trace.');
  // eslint-disable-next-line no-control-regex -- control characters are what marks binary data
  if (/[\0-\x08\x0e-\x1a]/.test(text)) return message('The file holds binary data in no known trace format.');
  // A table of spans may begin with the time too, but has a column of ids.
  if (TIME_COLUMN.test(text) && !/^.*id\b/i.test(text)) {
    return message(
      'The file looks like a table of metrics, but its first row needs a time such as 2026-01-31 14:00:00, and a number. Export it with "Formatted data" off.',
    );
  }
  if (/^("?[\w. ]+"?[,;\t]){3,}/.test(text)) {
    return message(
      'The file holds a CSV table, but not of spans: its header needs an id, a name, a start, and an end or a duration.',
    );
  }
  return undefined;
}

/** `head` is the start of the file's unpacked content. */
export function describeUnreadable({ problems, format, hasOnlyMetrics, isReport }: FileReport, head: Uint8Array): Text {
  if (isReport) return message('The file is a report by TTFT Lens. Open the traces that it was made from.');
  const specific = TELLING_PROBLEMS.find((kind) => problems.has(kind));
  if (specific) return problems.message(specific)!;
  const described = format === '' ? describeText(decodeUtf8(head).trim()) : undefined;
  if (described) return described;
  if (problems.has('cutOff')) return message('The file is cut off, and has no complete record.');
  const broken = (['tooLarge', 'tooDeep', 'damaged'] as const).find((kind) => problems.has(kind));
  if (broken) return message('The file has no complete record. {problem}', { problem: problems.message(broken)! });
  if (PROMETHEUS_FAILURE.test(decodeUtf8(head)))
    return message('The file is an error that Prometheus gave in place of metrics. Read it, and correct the query.');
  if (hasOnlyMetrics || PROMETHEUS_REPLY.test(decodeUtf8(head)))
    return message('The file is an export of only metrics, with no series in it. Check the query and its time range.');
  if (format !== '') return message('The file is an export with no spans in it.');
  if (problems.has('text') && !problems.has('unrecognised'))
    return message('The file holds text with no trace records in it.');
  return message('The file holds JSON, but no spans or HAR entries in a known format.');
}

function describeSpanless({ failure, logs, metrics }: FileReport): Text {
  if (failure) return failure;
  if (logs === 0) {
    return message(
      'The file holds only metrics, which say nothing of single requests. Open it together with the traces of the same time.',
    );
  }
  if (metrics === 0) return message('The file holds only logs. Open it together with the traces that they belong to.');
  return message('The file holds only logs and metrics. Open it together with the traces that they belong to.');
}

export function nothingReadable(files: readonly FileReport[]): InputError {
  const lines = files.slice(0, FILES_NAMED).map((file) => aboutFile(file.path, describeSpanless(file)));
  if (files.length > FILES_NAMED) {
    lines.push(message('Further files that cannot be read: {count}.', { count: files.length - FILES_NAMED }));
  }
  return new InputError(lines.length > 0 ? joined(lines, '\n') : message('There is no file to read.'));
}
