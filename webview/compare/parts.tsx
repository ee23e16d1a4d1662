import { CONFIDENCE } from '../../src/core/compare/types';
import { english } from '../../src/core/text/message';
import { signedMs, signedRange } from '../../src/core/text/numbers';
import { sliceCode, sliceFill, sliceTitle } from '../../src/core/views/slices';
import type { Range } from '../../src/protocol/view-state';
import { Link } from '../components/controls';
import { Section } from '../components/section';
import { tipOf } from '../components/tooltip';
import { t, words } from '../language';
import { ChangeBar } from './change-bar';
import { change, showBehind, type TabProps } from './state';

/** The width stands for at least this many times the smallest change that counts, so that noise cannot fill it. */
const MIN_WIDTH_IN_THRESHOLDS = 4;

/** The change in the mean, cut into the traffic mix and the steps. The rows add up to it. */
export function Parts({ comparison }: TabProps) {
  const { parts, groupBy } = comparison;
  const mix = {
    title: t('Traffic mix'),
    tip: t('What the change in the shares of the groups does by itself'),
    ms: comparison.change!.mixMs,
    slices: [],
    withinNoise: false,
    onClick: () => change({ tab: 'groups' }),
  };
  const steps = parts.map(({ label, service, slices, ms, intervalMs, withinNoise }) => ({
    title: `${sliceCode(slices)} ${words(label)}`.trim(),
    tip: tipOf(
      label,
      sliceTitle(slices),
      service,
      t('{confidence}%: {range}', { confidence: CONFIDENCE, range: signedRange(intervalMs) }),
    ),
    ms,
    slices,
    withinNoise,
    onClick: () => showBehind({ kind: 'part', label: english(label), service, title: words(label) }),
  }));
  const rows = groupBy.length > 0 ? [mix, ...steps] : steps;
  const leastMs =
    (MIN_WIDTH_IN_THRESHOLDS * comparison.figures[0]!.ms.before * comparison.thresholds.minChangePercent) / 100;
  const rangeMs: Range = [Math.min(0, ...rows.map(({ ms }) => ms)), Math.max(leastMs, ...rows.map(({ ms }) => ms))];
  return (
    <Section title={t('What the change is made of')}>
      <div class="parts">
        {rows.map(({ title, tip, ms, slices, withinNoise, onClick }) => (
          <>
            <Link tip={tip} onClick={onClick}>
              {title}
            </Link>
            <ChangeBar ms={ms} rangeMs={rangeMs} fill={sliceFill(slices)} faint={withinNoise} />
            <span class={withinNoise ? 'number muted' : 'number'}>{signedMs(ms)}</span>
            <span class="aside">
              {withinNoise && (comparison.reason === 'too-few' ? t('too few requests') : t('within noise'))}
            </span>
          </>
        ))}
      </div>
    </Section>
  );
}
