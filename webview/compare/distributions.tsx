import { SIDE_KEYS } from '../../src/core/compare/types';
import { SIDE_NAMES } from '../../src/core/compare/wording';
import { formatMs, formatShare } from '../../src/core/text/numbers';
import type { Axis } from '../../src/core/views/axes';
import { distributionTitle } from '../../src/core/views/distribution';
import { LegendKey } from '../components/legend-key';
import { Section } from '../components/section';
import { useSize } from '../hooks/use-size';
import { t, words } from '../language';
import { Axes, scaleOf, ticksOf } from '../plots/axes';
import type { TabProps } from './state';

const MARGIN = { left: 38, right: 8, top: 8, bottom: 22 };
/** Beyond this ratio of the longest wait to the median, a linear axis would squeeze most requests into a corner. */
const LOG_RATIO = 8;
const SHARES = [0, 0.5, 0.95].map((value) => ({ value, text: formatShare(value) }));

/** Both sides' waits as cumulative curves: the one further right is the slower. */
export function Distributions({ comparison: { distributions, figures, isLowerBound } }: TabProps) {
  const { ref, width, height } = useSize();
  const waitsMs = SIDE_KEYS.flatMap((side) => distributions[side].map(([ms]) => ms));
  const [leastMs, mostMs] = [Math.min(...waitsMs), Math.max(1, ...waitsMs)];
  const log = leastMs > 0 && mostMs > LOG_RATIO * figures[1]!.ms.after;
  const axis: Axis = { domain: [log ? leastMs : 0, mostMs * 1.03], log };
  const area = { x: [MARGIN.left, width - MARGIN.right], y: [MARGIN.top, height - MARGIN.bottom] } as const;
  const [x, y] = [scaleOf(axis, area.x), scaleOf({ domain: [0, 1], log: false }, [area.y[1], area.y[0]])];
  const spoken = figures
    .slice(1)
    .map(({ statistic, ms }) => `${statistic.toUpperCase()} ${formatMs(ms.before)} → ${formatMs(ms.after)}`);
  const legend = (
    <div class="legend">
      {SIDE_KEYS.map((side) => (
        <LegendKey mark={side}>{t(SIDE_NAMES[side])}</LegendKey>
      ))}
    </div>
  );
  return (
    <Section title={words(distributionTitle(isLowerBound))} actions={legend}>
      <div class="chart" ref={ref}>
        {width > 0 && (
          <svg role="img" aria-label={spoken.join(', ')}>
            <Axes {...{ area, width, x, y }} xTicks={ticksOf(axis, 'ms', width / 90)} yTicks={SHARES} />
            {SIDE_KEYS.map((side) => (
              <path
                class={`curve ${side}`}
                d={distributions[side]
                  .map(([ms, share], at) => `${at === 0 ? `M${x(ms)} ${y(0)}V` : `L${x(ms)} `}${y(share)}`)
                  .join('')}
              />
            ))}
          </svg>
        )}
      </div>
    </Section>
  );
}
