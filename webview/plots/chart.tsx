import { least, line } from 'd3';
import { useState } from 'preact/hooks';
import { formatCount, formatMs, formatRange } from '../../src/core/text/numbers';
import { sliceTitle } from '../../src/core/views/slices';
import type { Dot, Plot } from '../../src/protocol/replies';
import type { Range } from '../../src/protocol/view-state';
import { tipOf } from '../components/tooltip';
import { useBrush, type Box } from '../hooks/use-brush';
import { useCanvas } from '../hooks/use-canvas';
import { useSize } from '../hooks/use-size';
import { t } from '../language';
import { textWidth } from '../text';
import { Axes, formatValue, scaleOf, ticksOf, type Scale, type Unit } from './axes';
import { paintBins, paintDots } from './paint';

export const MARGIN = { left: 50, right: 8, top: 16, bottom: 20 };
/** How far a pointer may miss a dot, or stray in a flat drag. */
const NEAR_PIXELS = 8;
/** The arrow keys select among this many bands. */
const BANDS = 12;

export interface Region {
  readonly x: Range;
  readonly y: Range | null;
}

/** A line across the plot at some duration. */
export interface Guide {
  readonly ms: number;
  readonly label: string;
  readonly kind: 'budget' | 'perception';
}

/** A marked part of the x axis, such as an incident. */
interface Stretch {
  readonly range: Range;
  readonly label: string;
}

interface ChartProps {
  readonly label: string;
  readonly plot: Pick<Plot, 'x' | 'y' | 'dots' | 'bins' | 'trend'>;
  readonly xUnit: Unit;
  readonly guides: readonly Guide[];
  readonly stretches?: readonly Stretch[];
  readonly hasSelection: boolean;
  readonly region: Region | null;
  /** Without it the chart only shows. */
  readonly onRegion?: (region: Region | null) => void;
  readonly onDot?: (dot: Dot) => void;
}

const inside = ([from, to]: Range, value: number) => value >= from && value <= to;

const boundsText = (minMs: number, maxMs: number | null) =>
  maxMs === null ? `≥ ${formatMs(minMs)}` : formatRange(minMs, maxMs);

function dotTip({ x, y, yMax, count, slice }: Dot, unit: Unit): string {
  return tipOf(
    yMax === undefined ? formatMs(y) : boundsText(y, yMax),
    formatValue(unit, x),
    slice && t('Most above its usual time: {slice}', { slice: sliceTitle([slice]) }),
    count > 1 && t('One of {count} requests here', { count: formatCount(count) }),
  );
}

export function Guides({
  guides,
  scale,
  area,
  upright,
}: {
  guides: readonly Guide[];
  scale: Scale;
  area: Box;
  upright: boolean;
}) {
  return guides.map(({ ms, label, kind }, index) => {
    const at = scale(ms);
    const flipped = at + textWidth(label) > area.x[1];
    return (
      <g class={`guide ${kind}`}>
        {upright ? (
          <line x1={at} x2={at} y1={area.y[0]} y2={area.y[1]} />
        ) : (
          <line x1={area.x[0]} x2={area.x[1]} y1={at} y2={at} />
        )}
        {upright && (
          <text x={at + (flipped ? -4 : 4)} y={area.y[0] + 9 + 13 * index} text-anchor={flipped ? 'end' : 'start'}>
            {label}
          </text>
        )}
      </g>
    );
  });
}

/** Labels go above the plot, where they hide no dot. One that would run into an earlier one is left out. */
function Stretches({ stretches, x, area }: { stretches: readonly Stretch[]; x: Scale; area: Box }) {
  const taken: Range[] = [];
  return stretches.map(({ range, label }) => {
    const [left, right] = [x(range[0]), x(range[1])];
    const from = Math.min(left, area.x[1] - textWidth(label) + 10);
    const isFree = taken.every(([start, end]) => from > end || from + textWidth(label) < start);
    if (isFree) taken.push([from, from + textWidth(label)]);
    return (
      <g class="stretch">
        <rect x={left} width={Math.max(2, right - left)} y={area.y[0]} height={area.y[1] - area.y[0]} />
        {isFree && (
          <text x={from} y={area.y[0] - 4}>
            {label}
          </text>
        )}
      </g>
    );
  });
}

function Trend({ trend, x, y }: { trend: Plot['trend']; x: Scale; y: Scale }) {
  // A stretch with no requests breaks the line.
  const pathOf = (key: 'p50Ms' | 'p95Ms') =>
    trend
      .map((step, index) => {
        const path = line()(step.range.map((at) => [x(at), y(step[key])]))!;
        return trend[index - 1]?.range[1] === step.range[0] ? `L${path.slice(1)}` : path;
      })
      .join('');
  return (
    <g>
      <path class="trend p95" d={pathOf('p95Ms')} />
      <path class="trend p50" d={pathOf('p50Ms')} />
    </g>
  );
}

/** Dots or bins on a canvas, under axes and a brush. */
export function Chart(props: ChartProps) {
  const { label, plot, xUnit, guides, stretches = [], hasSelection, region, onRegion, onDot } = props;
  const { ref, width, height } = useSize();
  const [tip, setTip] = useState<string>();
  const histogram = plot.bins.length > 0;
  const area: Box = { x: [MARGIN.left, width - MARGIN.right], y: [MARGIN.top, height - MARGIN.bottom] };
  const x = scaleOf(plot.x, area.x);
  const y = scaleOf(plot.y, [area.y[1], area.y[0]]);
  const painter = histogram ? paintBins(plot.bins, x, y, hasSelection) : paintDots(plot.dots, x, y, hasSelection);
  const canvas = useCanvas(width, height, painter, [plot, hasSelection]);

  function dotNear(left: number, top: number): Dot | undefined {
    const distance = (dot: Dot) => Math.hypot(x(dot.x) - left, y(dot.y) - top);
    const nearest = least(plot.dots, distance);
    return nearest && distance(nearest) <= NEAR_PIXELS ? nearest : undefined;
  }
  const binAt = (left: number) => plot.bins.find(({ range, count }) => count > 0 && inside(range, x.invert(left)));

  const brush = useBrush({
    area,
    alongXOnly: histogram,
    selected: region && {
      x: [x(region.x[0]), x(region.x[1])],
      y: region.y ? [y(region.y[1]), y(region.y[0])] : area.y,
    },
    onSelect(box) {
      // A flat drag means that stretch, at any height.
      const flat = histogram || box.y[1] - box.y[0] < NEAR_PIXELS;
      onRegion?.({
        x: [x.invert(box.x[0]), x.invert(box.x[1])],
        y: flat ? null : [y.invert(box.y[1]), y.invert(box.y[0])],
      });
    },
    onClick(left, top) {
      const [dot, bin] = [dotNear(left, top), binAt(left)];
      if (dot) onDot?.(dot);
      else onRegion?.(bin ? { x: bin.range, y: null } : null);
    },
  });

  function onPointerMove({ offsetX, offsetY, buttons }: PointerEvent): void {
    if (buttons) return;
    const [dot, bin] = [dotNear(offsetX, offsetY), binAt(offsetX)];
    setTip(dot ? dotTip(dot, xUnit) : bin && `${formatRange(...bin.range)}: ${formatCount(bin.count)}`);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape') return onRegion?.(null);
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const band = (area.x[1] - area.x[0]) / BANDS;
    const bandAt = (value: number) => Math.round((x(value) - area.x[0]) / band);
    // With nothing selected, the first step comes in from outside the plot.
    const outside = step > 0 ? [-1, 0] : [BANDS, BANDS + 1];
    const [from, to] = region ? region.x.map(bandAt) : outside;
    const start = Math.max(0, Math.min(BANDS - 1, event.shiftKey ? from! : from! + step));
    const end = Math.max(start + 1, Math.min(BANDS, to! + step));
    onRegion?.({ x: [x.invert(area.x[0] + start * band), x.invert(area.x[0] + end * band)], y: null });
  }

  const keys = t('{plot}. The left and right arrows select a band, Shift widens it, and Escape clears it.', {
    plot: label,
  });
  const access = onRegion
    ? ({ role: 'application', tabIndex: 0, 'aria-label': keys, onKeyDown } as const)
    : ({ role: 'img', 'aria-label': label } as const);
  const guideAxis = histogram ? plot.x : plot.y;
  return (
    <div ref={ref} class="chart" data-tip={tip} {...access}>
      <canvas ref={canvas} />
      {width > 0 && (
        <svg aria-hidden="true" onPointerMove={onPointerMove} onPointerLeave={() => setTip(undefined)}>
          <Axes
            {...{ area, width, x, y }}
            xTicks={ticksOf(plot.x, xUnit, Math.max(2, Math.floor(width / 120)))}
            yTicks={ticksOf(plot.y, histogram ? 'count' : 'ms', 4)}
          />
          <Guides
            guides={guides.filter(({ ms }) => inside(guideAxis.domain, ms))}
            scale={histogram ? x : y}
            area={area}
            upright={histogram}
          />
          <Stretches {...{ stretches, x, area }} />
          <Trend trend={plot.trend} x={x} y={y} />
          {onRegion && <g ref={brush} class="brush" />}
        </svg>
      )}
    </div>
  );
}
