/** What Grafana's "Inspect > Data" saves: a column of times, then a column for each series, headed by its legend. */
import { dsvFormat } from 'd3-dsv';
import type { StoreBuilder } from '../../store/builder';
import type { SeriesWriter } from '../../store/series-table';
import type { SeriesHead } from '../../store/types';
import { cached } from '../../lists';
import type { ByteWindow } from '../bytes/window';
import { kindByName, labelsIn, LONGEST_LINE } from './exposition';
import { readLines } from './lines';
import { timeInLine } from './page-time';
import { nameFromFile } from './unnamed';

export const TIME_COLUMN = /^ *"? *(?:time|timestamp|时间) *"? *([,;\t])/i;
/** For Excel. */
const SEPARATOR_LINE = /^sep=.$/;
const NO_VALUE = /^(|-|null|undefined|NaN|[+-]?Inf(inity)?|No data)$/i;
const AMOUNT = /^([+-]?[\d.]+(?:e[+-]?\d+)?)\s*(\D*)$/i;
/** Any other comma is a decimal one, from a spreadsheet that saved the table again. */
const THOUSANDS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(?![\d,])/;

/** Formatted values change their unit from row to row. Times become seconds, and percentages shares. */
// prettier-ignore
const SCALES: Readonly<Record<string, number>> = {
  ns: 1e-9, µs: 1e-6, μs: 1e-6, us: 1e-6, ms: 1e-3, min: 60, mins: 60, hour: 3600, hours: 3600, day: 86_400, days: 86_400,
  '%': 0.01, k: 1e3, K: 1e3, M: 1e6, Mil: 1e6, Bil: 1e9, kB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12,
  KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40,
};

/** NaN for a cell with no value, and nothing for one that holds no number. */
function amountIn(cell: string, delimiter: string): number | undefined {
  if (NO_VALUE.test(cell)) return NaN;
  const hasThousands = delimiter !== ';' && THOUSANDS.test(cell);
  const [, digits, unit = ''] = AMOUNT.exec(cell.replaceAll(',', hasThousands ? '' : '.')) ?? [];
  const [word = ''] = unit.split(/\s/);
  return Number.isNaN(Number(digits)) ? undefined : Number(digits) * (Object.hasOwn(SCALES, word) ? SCALES[word]! : 1);
}

const cellsOf = (line: string, delimiter: string): string[] =>
  (dsvFormat(delimiter).parseRows(line)[0] ?? []).map((cell) => cell.trim());

/** After the transformation "Series to rows", each row names its series. */
const isSeriesToRows = (columns: readonly string[]) => columns.slice(1).join().toLowerCase() === 'metric,value';

const USUAL_LABEL = /^(__name__|instance|job|pod|model_name)$/;

/** A query in the format "Table" has a column for each label, and then its value. */
const isLabelTable = (columns: readonly string[]) =>
  /^Value( #\w+)?$/.test(columns.at(-1)!) && columns.some((key) => USUAL_LABEL.test(key));

const hasOneValue = (columns: readonly string[]) => isSeriesToRows(columns) || isLabelTable(columns);

/** Of the one value in a row of such a table. */
function legendOf(columns: readonly string[], cells: readonly string[]): string {
  if (isSeriesToRows(columns)) return cells[1]!;
  return `{${columns
    .slice(1, -1)
    .map((key, at) => `${key}=${JSON.stringify(cells[at + 1])}`)
    .join()}}`;
}

/** The table's delimiter, if the lines open such a table. */
export function seriesDelimiter(lines: readonly string[]): string | undefined {
  const [header = '', row = ''] = lines.filter((line) => !SEPARATOR_LINE.test(line));
  const delimiter = TIME_COLUMN.exec(header)?.[1];
  if (delimiter === undefined) return undefined;
  const [time = '', ...cells] = cellsOf(row, delimiter);
  const values = hasOneValue(cellsOf(header, delimiter)) ? cells.slice(-1) : cells;
  return timeInLine(time) && values.every((cell) => amountIn(cell, delimiter) !== undefined) ? delimiter : undefined;
}

/** Without a legend of the user's, Grafana writes `name{labels}`, `{__name__="name", …}`, or just `Value`. */
function headOf(legend: string, path: string): SeriesHead {
  const [, before, braces] = /^([\w:.]*) ?(\{.*\})$/.exec(legend.slice(0, LONGEST_LINE)) ?? [];
  const { __name__: name = before ?? legend, ...labels } = labelsIn(braces ?? '');
  if (/^(Value)?$/.test(name)) return { name: nameFromFile(path), labels, kind: 'gauge', isFreeText: true };
  return { name, labels, kind: kindByName(name), isFreeText: braces === undefined };
}

export function* readSeriesTable(window: ByteWindow, delimiter: string, builder: StoreBuilder): Generator<void> {
  const { file } = builder;
  const writers = new Map<string, SeriesWriter>();
  let columns: string[] = [];
  file.format = 'grafana-csv';
  file.hasOnlyMetrics = true;

  /** Several instances may have one legend, and are then told apart by their column. */
  function writerFor(legend: string, column: number): SeriesWriter {
    return cached(writers, `${column} ${legend}`, () => {
      const head = headOf(legend, file.path);
      const isRepeated = columns.indexOf(legend) !== columns.lastIndexOf(legend);
      return builder.seriesWriter(isRepeated ? { ...head, labels: { ...head.labels, column: `${column}` } } : head);
    });
  }

  yield* readLines(window, (line, place) => {
    if (SEPARATOR_LINE.test(line)) return;
    const cells = cellsOf(line, delimiter);
    if (TIME_COLUMN.test(line)) return void (columns = cells);
    const time = timeInLine(cells[0]!);
    const isLong = hasOneValue(columns);
    const first = isLong ? columns.length - 1 : 1;
    const values = cells.slice(first).map((cell) => amountIn(cell, delimiter));
    if (!time || cells.length !== columns.length || values.includes(undefined))
      return file.problems.note('tableRow', place);
    if (!time.hasZone) file.problems.note('noZone', place);
    values.forEach((value, at) => {
      // In a table joined by time, an empty cell may only mean that the row is another series'.
      if (Number.isNaN(value)) return;
      writerFor(isLong ? legendOf(columns, cells) : columns[first + at]!, first + at).add(time.epochMs, value!);
      file.metrics++;
    });
  });
}
