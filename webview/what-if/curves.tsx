import { line } from 'd3';
import { formatMs, formatShare } from '../../src/core/text/numbers';
import { magnitudeAxis } from '../../src/core/views/axes';
import type { Estimate } from '../../src/protocol/what-if';
import { Section } from '../components/section';
import { useSize } from '../hooks/use-size';
import { t, words } from '../language';
import { Axes, scaleOf, ticksOf } from '../plots/axes';
import { Guides } from '../plots/chart';
import { LegendKey } from '../components/legend-key';

const MARGIN = { left: 38, right: 8, top: 8, bottom: 22 };
const SHARES = [0, 0.5, 0.95].map((value) => ({ value, text: formatShare(value) }));
const KINDS = ['recorded', 'estimated'];

/** The waits as recorded and as estimated, as cumulative curves. */
export function Curves({ curves, targetMs }: { curves: Estimate['curves']; targetMs: number | undefined }) {
  const { ref, width, height } = useSize();
  const waitsMs = curves.flatMap(({ points }) => points.map(([ms]) => ms));
  const axis = magnitudeAxis(targetMs ? [...waitsMs, targetMs] : waitsMs);
  const area = { x: [MARGIN.left, width - MARGIN.right], y: [MARGIN.top, height - MARGIN.bottom] } as const;
  const [x, y] = [scaleOf(axis, area.x), scaleOf({ domain: [0, 1], log: false }, [area.y[1], area.y[0]])];
  const title = t('Share of requests within each wait');
  const label = t('target of {duration}', { duration: formatMs(targetMs ?? 0) });
  const legend = (
    <div class="legend">
      {curves.map(({ name }, at) => (
        <LegendKey mark={KINDS[at]!}>{words(name)}</LegendKey>
      ))}
    </div>
  );
  return (
    <Section title={title} actions={legend}>
      <div class="chart" ref={ref}>
        {width > 0 && (
          <svg role="img" aria-label={title}>
            <Axes {...{ area, width, x, y }} xTicks={ticksOf(axis, 'ms', width / 90)} yTicks={SHARES} />
            <Guides guides={targetMs ? [{ ms: targetMs, label, kind: 'budget' }] : []} scale={x} area={area} upright />
            {curves.map(({ points }, at) => (
              <path
                class={`wait-curve ${KINDS[at]}`}
                d={line()([[points[0]?.[0] ?? 0, 0], ...points].map(([ms, share]) => [x(ms!), y(share!)]))!}
              />
            ))}
          </svg>
        )}
      </div>
    </Section>
  );
}
