/** The lines of a /metrics page, in Prometheus's text format or OpenMetrics. */
import type { SeriesHead } from '../../store/types';
import { epochUnitOf, NS } from '../time';

export interface PageSample {
  /** The name with its labels, as written. */
  readonly selector: string;
  readonly name: string;
  readonly value: number;
  /** Most programs write none. */
  readonly epochMs: number | undefined;
}

const QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const NUMBER = String.raw`[+-]?(?:\d+\.?\d*(?:e[+-]?\d+)?|\.\d+|inf(?:inity)?|nan)`;
/** An exemplar may follow, after a `#`. */
const SAMPLE = new RegExp(
  String.raw`^\s*(([a-z_:][\w:.]*)(?:\s*\{[^"}]*(?:${QUOTED}[^"}]*)*\})?)\s+(${NUMBER})(?:\s+(${NUMBER}))?\s*(?:#.*)?$`,
  'i',
);
const LABEL = new RegExp(String.raw`([\w.]+)\s*=\s*(${QUOTED})`, 'g');
const TYPE = /^#\s*TYPE\s+(\S+)\s+(\w+)/;
/** Regular expressions need stack for a longer one, and no program writes it. */
export const LONGEST_LINE = 1 << 16;

export function sampleIn(line: string): PageSample | undefined {
  const [, selector, name, value, time] = (line.length <= LONGEST_LINE && SAMPLE.exec(line)) || [];
  if (selector === undefined) return undefined;
  // Prometheus's format has milliseconds, and OpenMetrics seconds.
  const epochMs = time === undefined ? NaN : (Number(time) * epochUnitOf(Number(time))) / NS.millis;
  return { selector, name: name!, value: Number(value), epochMs: epochMs > 0 ? epochMs : undefined };
}

/** From `name{key="value", …}`. */
export const labelsIn = (selector: string): Record<string, string> =>
  Object.fromEntries(
    Array.from(selector.matchAll(LABEL), ([, key, quoted]) => [
      key,
      quoted!.slice(1, -1).replace(/\\(.)/g, (_, escaped: string) => (escaped === 'n' ? '\n' : escaped)),
    ]),
  );

/** Where nothing else says, the name's ending does. */
export const kindByName = (name: string): SeriesHead['kind'] =>
  /^[\w:.]+_(total|sum|count)$/.test(name) ? 'counter' : 'gauge';

/** What the `# TYPE` lines of a page have said so far. */
export class PageTypes {
  private readonly types = new Map<string, string>();

  note(line: string): void {
    const [, name, type] = TYPE.exec(line) ?? [];
    if (name !== undefined) this.types.set(name, type!);
  }

  headOf({ name, selector }: PageSample): SeriesHead {
    const type = this.types.get(name);
    return { name, labels: labelsIn(selector), kind: type === 'counter' || type === 'gauge' ? type : kindByName(name) };
  }
}
