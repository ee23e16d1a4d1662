import { scaleLinear } from 'd3';
import { useState } from 'preact/hooks';
import { formatLevel } from '../../src/core/series/words';
import type { Axis } from '../../src/core/views/axes';
import { linePath } from '../../src/core/views/line-path';
import type { SeriesView } from '../../src/protocol/replies';
import type { Range } from '../../src/protocol/view-state';
import { tipOf } from '../components/tooltip';
import { useBrush, type Box } from '../hooks/use-brush';
import { useSize } from '../hooks/use-size';
import { t, words } from '../language';
import { formatValue, scaleOf } from './axes';
import { MARGIN } from './chart';

/** Room for half of a label, above the line and below it. */
const PADDING = 6;

interface SeriesStripProps {
  readonly line: SeriesView['lines'][number];
  /** That of the chart above. */
  readonly axis: Axis;
  readonly marked: readonly Range[];
  readonly selected: Range | null;
  readonly hasSelection: boolean;
  onSelect(range: Range | null): void;
}

/** One series under a chart over time. Dragging on it selects as on the chart, which also takes the keys. */
export function SeriesStrip({ line, axis, marked, selected, hasSelection, onSelect }: SeriesStripProps) {
  const { name, unit, values, domain, mean, selectedMean } = line;
  const { ref, width, height } = useSize();
  const [tip, setTip] = useState<string>();
  const area: Box = { x: [MARGIN.left, width - MARGIN.right], y: [PADDING, height - PADDING] };
  const x = scaleOf(axis, area.x);
  const y = scaleLinear(domain, [area.y[1], area.y[0]]);
  const brush = useBrush({
    area,
    alongXOnly: true,
    selected: selected && { x: [x(selected[0]), x(selected[1])], y: area.y },
    onSelect: (box) => onSelect([x.invert(box.x[0]), x.invert(box.x[1])]),
    onClick: () => onSelect(null),
  });
  const level = (value: number | null | undefined) => (value == null ? t('not recorded') : formatLevel(unit, value));

  function onPointerMove({ offsetX, buttons }: PointerEvent): void {
    const value = values[Math.floor((values.length * (offsetX - area.x[0])) / (area.x[1] - area.x[0]))];
    setTip(
      buttons || value === undefined ? undefined : tipOf(level(value), formatValue('time', x.invert(offsetX)), name),
    );
  }

  const title = words(line.title);
  const figures = [
    t('mean {value}', { value: level(mean) }),
    ...(hasSelection ? [t('selected: {value}', { value: level(selectedMean) })] : []),
  ].join(' · ');
  const label = t('{title} over time, from {least} to {most}', {
    title,
    least: level(domain[0]),
    most: level(domain[1]),
  });
  return (
    <figure class="series">
      <figcaption style={{ marginLeft: `${MARGIN.left}px` }}>
        <span data-tip={name}>{title}</span>
        <span class="figures">{figures}</span>
      </figcaption>
      <div ref={ref} class="series-strip" role="img" aria-label={label} data-tip={tip}>
        {width > 0 && (
          <svg aria-hidden="true" onPointerMove={onPointerMove} onPointerLeave={() => setTip(undefined)}>
            <g class="axes">
              {domain.map((value) => (
                <g transform={`translate(0 ${y(value)})`}>
                  <line x1={area.x[0]} x2={area.x[1]} />
                  <text x={area.x[0] - 6} dy="0.32em" text-anchor="end">
                    {value === 0 ? '0' : level(value)}
                  </text>
                </g>
              ))}
            </g>
            <g class="stretch">
              {marked.map(([from, to]) => (
                <rect x={x(from)} width={Math.max(2, x(to) - x(from))} y={area.y[0]} height={area.y[1] - area.y[0]} />
              ))}
            </g>
            <path class="series-line" d={linePath(values, area.x, y)} />
            <g ref={brush} class="brush" />
          </svg>
        )}
      </div>
    </figure>
  );
}
