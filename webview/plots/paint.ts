import type { Bin } from '../../src/core/views/axes';
import type { Dot } from '../../src/protocol/replies';
import type { Painter } from '../hooks/use-canvas';
import type { Scale } from './axes';

/** So few hardly overlap, and are drawn large and solid. */
const FEW_DOTS = 250;

/** A bounded figure is a ring at its minimum, with a line up to its maximum. */
export const paintDots =
  (dots: readonly Dot[], x: Scale, y: Scale, hasSelection: boolean): Painter =>
  (context, color) => {
    const isFew = dots.length < FEW_DOTS;
    const radius = isFew ? 3 : dots.length < 2000 ? 2 : 1.5;
    for (const dot of dots) {
      const [left, top] = [x(dot.x), y(dot.y)];
      const usual = isFew || dot.slice || dot.selected ? 1 : Math.min(0.8, 0.45 + Math.log10(dot.count) / 5);
      const alpha = hasSelection && !dot.selected ? 0.4 : usual;
      context.fillStyle = context.strokeStyle = color(dot.slice ?? 'dot');
      if (dot.yMax) {
        context.globalAlpha = alpha * (isFew ? 0.3 : 0.15);
        context.fillRect(left - 0.5, y(dot.yMax), 1, Math.max(0, top - radius - y(dot.yMax)));
      }
      context.globalAlpha = alpha;
      context.lineWidth = radius / 2;
      context.beginPath();
      context.arc(left, top, radius, 0, 2 * Math.PI);
      if (dot.yMax === undefined) context.fill();
      else context.stroke();
    }
  };

export const paintBins =
  (bins: readonly Bin[], x: Scale, y: Scale, hasSelection: boolean): Painter =>
  (context, color) => {
    for (const { range, count, selected } of bins) {
      const fill = (requests: number, name: string, alpha: number) => {
        // One request among thousands must still show: it is the tail.
        const height = requests === 0 ? 0 : Math.max(2, y(0) - y(requests));
        context.fillStyle = color(name);
        context.globalAlpha = alpha;
        context.fillRect(x(range[0]), y(0) - height, Math.max(1, x(range[1]) - x(range[0]) - 1), height);
      };
      fill(count, 'dot', hasSelection ? 0.35 : 0.9);
      fill(selected, 'accent', 1);
    }
  };
