/** The line that someone wrote before a saved /metrics page to say when it was: by `date`, in any of its usual forms. */
import { isoToEpochMs, momentToNanos, NS } from '../time';

export interface PageTime {
  readonly epochMs: number;
  /** Otherwise it was read as UTC. */
  readonly hasZone: boolean;
}

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

/** Only those that mean one thing: CST, IST and BST are each used in several parts of the world. */
// prettier-ignore
const ZONES: Readonly<Record<string, string>> = {
  UTC: 'Z', GMT: 'Z', Z: 'Z', WET: 'Z', WEST: '+01', CET: '+01', CEST: '+02', EET: '+02', EEST: '+03', MSK: '+03',
  HKT: '+08', SGT: '+08', JST: '+09', KST: '+09', AEST: '+10', AEDT: '+11', NZST: '+12', NZDT: '+13',
  EDT: '-04', EST: '-05', MDT: '-06', MST: '-07', PDT: '-07', PST: '-08',
};

const CLOCK =
  /(?<!\d)(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?)(?: ?([AP])M\b)? ?(?:(?:GMT|UTC)?([+-]\d\d(?::?\d\d)?)(?!\d)|([A-Z]{1,4})\b)?/;
const NUMERIC_DATE = /(?<!\d)(\d{4})(?:[-/]|年 ?)(\d\d?)(?:[-/]|月 ?)(\d\d?)(?!\d)/;
const NAMED_MONTH = new RegExp(`\\b(${MONTHS.join('|')})[a-z]*\\b`, 'i');
/** Seconds or a finer unit since 2001. */
const EPOCH = /(?<![\w.])\d{10}(?:\d{3}){0,3}(?:\.\d+)?(?![\w.])/;

const twoDigits = (number: string | number) => String(number).padStart(2, '0');

function dateIn(text: string): string | undefined {
  const [, year, month, day] = NUMERIC_DATE.exec(text) ?? [];
  if (year) return `${year}-${twoDigits(month!)}-${twoDigits(day!)}`;
  const [name, namedYear, namedDay] = [NAMED_MONTH, /\b\d{4}\b/, /\b\d\d?\b/].map((part) => part.exec(text)?.[0]);
  if (!name || !namedYear || !namedDay) return undefined;
  return `${namedYear}-${twoDigits(MONTHS.indexOf(name.slice(0, 3).toLowerCase()) + 1)}-${twoDigits(namedDay)}`;
}

/** Whatever stands around the time, such as `# scraped at` or a row of dashes, does not matter. */
export function timeInLine(line: string): PageTime | undefined {
  const clock = CLOCK.exec(line);
  if (!clock) {
    const epochNs = momentToNanos(EPOCH.exec(line)?.[0]);
    return epochNs === undefined ? undefined : { epochMs: Number(epochNs) / NS.millis, hasZone: true };
  }
  const [found, hours, minutes, seconds, half, offset, name = ''] = clock;
  const hour = half ? (Number(hours) % 12) + (half === 'P' ? 12 : 0) : hours!;
  const zone = offset ?? (name === 'CST' && line.includes('年') ? '+08' : ZONES[name]);
  const date = dateIn(line.replace(found, ' '));
  const epochMs = date && isoToEpochMs(`${date}T${twoDigits(hour)}:${minutes}:${seconds}${zone ?? ''}`);
  return typeof epochMs === 'number' ? { epochMs, hasZone: zone !== undefined } : undefined;
}
