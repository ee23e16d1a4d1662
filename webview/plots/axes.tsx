import { format, scaleLinear, scaleLog, scaleUtc, utcFormat } from 'd3';
import { formatCount, formatMs } from '../../src/core/text/numbers';
import type { Axis } from '../../src/core/views/axes';
import type { Range } from '../../src/protocol/view-state';
import type { Box } from '../hooks/use-brush';
import { textWidth } from '../text';

export type Unit = 'ms' | 'count' | 'time';
export type Scale = ReturnType<typeof scaleOf>;

const DAY_MS = 86_400_000;

export const scaleOf = ({ domain, log }: Axis, range: Range) =>
  (log ? scaleLog<number>() : scaleLinear<number>()).domain(domain).range(range).clamp(true);

export function formatValue(unit: Unit, value: number): string {
  if (unit === 'time') return utcFormat('%Y-%m-%d %H:%M:%S')(new Date(value));
  return unit === 'ms' ? formatMs(value) : formatCount(value);
}

export interface Tick {
  readonly value: number;
  readonly text: string;
}

function timeTicks([from, to]: Range, count: number): Tick[] {
  const dates = scaleUtc().domain([from, to]).ticks(count);
  const finest = dates.some((date) => +date % 1000)
    ? '%H:%M:%S.%L'
    : dates.some((date) => +date % 60_000)
      ? '%H:%M:%S'
      : '%H:%M';
  return dates.map((date) => ({ value: +date, text: utcFormat(+date % DAY_MS ? finest : '%m-%d')(date) }));
}

/** 1, 2, 5, 10 and so on, thinned to about `count`. */
function logTicks([from, to]: Range, count: number): number[] {
  const decades = Math.log10(to / from);
  const steps = decades * 3 <= count + 1 ? [1, 2, 5] : decades * 2 <= count + 1 ? [1, 3] : [1];
  const values: number[] = [];
  for (let power = Math.floor(Math.log10(from)); 10 ** power <= to; power++) {
    values.push(...steps.map((step) => step * 10 ** power));
  }
  return values.filter((value) => value >= from && value <= to);
}

/** Ticks need every digit that tells them apart, which `formatMs` would round away. */
const tickMs = (ms: number) => (Math.abs(ms) < 1000 ? `${format('~r')(ms)} ms` : `${format(',.9~r')(ms / 1000)} s`);

export function ticksOf({ domain, log }: Axis, unit: Unit, count: number): Tick[] {
  if (unit === 'time') return timeTicks(domain, count);
  const values = log ? logTicks(domain, count) : scaleLinear().domain(domain).ticks(count);
  if (unit === 'ms') return values.map((value) => ({ value, text: value === 0 ? '0' : tickMs(value) }));
  return values
    .filter((value) => Number.isInteger(value) && value >= 0)
    .map((value) => ({ value, text: formatCount(value) }));
}

/** Keeps a centred label inside a width. */
export const within = (x: number, text: string, width: number): number =>
  Math.max(textWidth(text) / 2 - 4, Math.min(width - textWidth(text) / 2 + 4, x));

/** The labels of a time axis in HTML, for an element of the class `ruler`. */
export function RulerLabels({ rangeMs, width }: { rangeMs: Range; width: number }) {
  const axis = { domain: rangeMs, log: false };
  const x = scaleOf(axis, [0, width]);
  return spaced(ticksOf(axis, 'ms', Math.max(2, Math.floor(width / 110))), x, width).map(({ value, text }) => (
    <span class="axis-label" style={{ left: `${within(x(value), text, width)}px` }}>
      {text}
    </span>
  ));
}

/** Every second, third or later tick, where labels would touch. */
function spaced(ticks: readonly Tick[], x: Scale, width: number): readonly Tick[] {
  const touch = (a: Tick, b: Tick) =>
    within(x(b.value), b.text, width) - within(x(a.value), a.text, width) < (textWidth(a.text) + textWidth(b.text)) / 2;
  for (let stride = 1; ; stride++) {
    const kept = ticks.filter((_, at) => at % stride === 0);
    if (!kept.some((tick, at) => at > 0 && touch(kept[at - 1]!, tick))) return kept;
  }
}

interface AxesProps {
  readonly area: Box;
  readonly width: number;
  readonly x: Scale;
  readonly y: Scale;
  readonly xTicks: readonly Tick[];
  readonly yTicks: readonly Tick[];
}

export const Axes = ({ area, width, x, y, xTicks, yTicks }: AxesProps) => (
  <g class="axes">
    {yTicks.map(({ value, text }) => (
      <g transform={`translate(0 ${y(value)})`}>
        <line x1={area.x[0]} x2={area.x[1]} />
        <text x={area.x[0] - 6} dy="0.32em" text-anchor="end">
          {text}
        </text>
      </g>
    ))}
    {spaced(xTicks, x, width).map(({ value, text }) => (
      <g transform={`translate(0 ${area.y[1]})`}>
        <line x1={x(value)} x2={x(value)} y2={4} />
        <text x={within(x(value), text, width)} y={16} text-anchor="middle">
          {text}
        </text>
      </g>
    ))}
  </g>
);
