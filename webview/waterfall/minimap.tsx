import { scaleLinear } from 'd3';
import type { Waterfall } from '../../src/protocol/replies';
import type { Range } from '../../src/protocol/view-state';
import { useBrush } from '../hooks/use-brush';
import { useCanvas, type Painter } from '../hooks/use-canvas';
import { t } from '../language';

const HEIGHT = 20;

interface MinimapProps {
  readonly stripes: Waterfall['minimap'];
  readonly width: number;
  readonly wholeMs: Range;
  readonly shownMs: Range;
  onZoom(rangeMs: Range | null): void;
}

/** The whole request in miniature, with the stretch on show as a brush. */
export function Minimap({ stripes, width, wholeMs, shownMs, onZoom }: MinimapProps) {
  const x = scaleLinear().domain(wholeMs).range([0, width]).clamp(true);
  const paint: Painter = (context, color) => {
    const height = Math.min(4, (HEIGHT - 2) / stripes.length);
    stripes.forEach(({ rangeMs: [from, to], slice }, index) => {
      context.fillStyle = color(slice ?? 'span');
      context.fillRect(x(from), 1 + index * height, Math.max(1, x(to) - x(from)), Math.max(1, height - 0.5));
    });
  };
  const canvas = useCanvas(width, HEIGHT, paint, [stripes, ...wholeMs]);
  const showsAll = shownMs[0] <= wholeMs[0] && shownMs[1] >= wholeMs[1];
  const brush = useBrush({
    area: { x: [0, width], y: [0, HEIGHT] },
    alongXOnly: true,
    live: true,
    selected: showsAll ? null : { x: [x(shownMs[0]), x(shownMs[1])], y: [0, HEIGHT] },
    onSelect: ({ x: [left, right] }) => right - left > 1 && onZoom([x.invert(left), x.invert(right)]),
    onClick: () => onZoom(null),
  });
  return (
    <div class="minimap" aria-hidden="true" data-tip={t('The whole request. Drag to zoom.')}>
      <canvas ref={canvas} />
      <svg>
        <g ref={brush} class="brush" />
      </svg>
    </div>
  );
}
