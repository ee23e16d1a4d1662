/** Why a file gave nothing. The messages describe content and never quote it, since it may be private. */
import type { FileReport } from '../store/file-report';
import { decodeUtf8 } from '../store/utf8';
import { formatCount } from '../text/numbers';
import { t } from '../text/translate';
import { InputError } from './input-error';

const FILES_NAMED = 20;

const onlyMetrics = () => t('The file holds only metrics, and no spans. Export traces instead.');

function describeText(text: string): string | undefined {
  if (text === '') return t('The file is empty.');
  if (/^<(!doctype html|html|head|body|meta|title|!--)/i.test(text)) {
    return t('The file is an HTML page, not a trace. A download may have saved a sign-in or error page instead.');
  }
  if (text.startsWith('<')) return t('The file holds XML or HTML, not a trace.');
  if (text.startsWith('version https://git-lfs'))
    return t('The file is a Git LFS pointer. Run "git lfs pull" to get it.');
  if (text.startsWith('PAR1')) return t('The file holds Parquet, which cannot be read. Export JSON lines instead.');
  if (/^\[\s*\]$|^\{\s*\}$/.test(text)) return t('The file holds an empty JSON list or object.');
  if (/^(null|true|false|[\d.-]+|"[^\n]*")$/.test(text)) return t('The file holds a single JSON value, not a trace.');
  // eslint-disable-next-line no-control-regex -- control characters are what marks binary data
  if (/[\0-\x08\x0e-\x1a]/.test(text)) return t('The file holds binary data in no known trace format.');
  if (/^("?[\w. ]+"?[,;\t]){3,}/.test(text)) {
    return t('The file holds a CSV table, which cannot be read. Export JSON or JSON lines instead.');
  }
  return undefined;
}

/** `head` is the start of the file's unpacked content. */
export function describeUnreadable({ problems, format, hasOnlyMetrics }: FileReport, head: Uint8Array): string {
  const specific = (['langfuseTraces', 'zipkinV1', 'damagedArchive', 'incomplete'] as const).find((kind) =>
    problems.has(kind),
  );
  if (specific) return problems.message(specific)!;
  const described = format === '' ? describeText(decodeUtf8(head).trim()) : undefined;
  if (described) return described;
  if (problems.has('cutOff')) return t('The file is cut off, and has no complete record.');
  const broken = (['tooLarge', 'tooDeep', 'damaged'] as const).find((kind) => problems.has(kind));
  if (broken) return t('The file has no complete record. {problem}', { problem: problems.message(broken)! });
  if (hasOnlyMetrics) return onlyMetrics();
  if (format !== '') return t('The file is an export with no spans in it.');
  if (problems.has('text') && !problems.has('unrecognised'))
    return t('The file holds text with no trace records in it.');
  return t('The file holds JSON, but no spans or HAR entries in a known format.');
}

function describeSpanless({ failure, logs, metrics }: FileReport): string {
  if (failure) return failure;
  if (logs === 0) return onlyMetrics();
  if (metrics === 0) return t('The file holds only logs. Open it together with the traces that they belong to.');
  return t('The file holds only logs and metrics. Open it together with the traces that they belong to.');
}

export function nothingReadable(files: readonly FileReport[]): InputError {
  const lines = files.slice(0, FILES_NAMED).map((file) => `${file.path}: ${describeSpanless(file)}`);
  if (files.length > FILES_NAMED) {
    lines.push(t('Further files that cannot be read: {count}.', { count: formatCount(files.length - FILES_NAMED) }));
  }
  return new InputError(lines.join('\n') || t('There is no file to read.'));
}
