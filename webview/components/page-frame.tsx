/** What every page has around its content. */
import { MILESTONES, type Milestone } from '../../src/core/model/request';
import type { Text } from '../../src/core/text/message';
import { MILESTONE_NAMES } from '../../src/core/text/names';
import type { Counts } from '../../src/protocol/replies';
import { switchingTo } from '../../src/protocol/view-state';
import { useSize } from '../hooks/use-size';
import { act, show, statusStore, viewStore } from '../host';
import { t, words } from '../language';
import { useStore } from '../store';
import { Icon, Link, Tabs } from './controls';
import { Warning } from './section';

/** Below this width the diagnosis is a tab, not a panel at the side. */
const NARROW_PIXELS = 860;

/** Give `ref` to the page's outermost element. */
export function useIsNarrow() {
  const { ref, width } = useSize();
  return { ref, narrow: width > 0 && width < NARROW_PIXELS };
}

export function PageWarnings({ filterError }: { filterError: Text | null | undefined }) {
  const status = useStore(statusStore);
  return (
    <>
      {filterError && <Warning>{words(filterError)}</Warning>}
      {status.state === 'ready' && status.staleBecause && (
        <Warning>
          {t('This is what was read before. Reading again failed: {cause}', { cause: status.staleBecause })}
        </Warning>
      )}
    </>
  );
}

export const switchTo = (milestone: Milestone): void => show(switchingTo(milestone, viewStore.value));

/** Shown only where it would change something, or has. */
export function MilestoneSwitch({ sets }: { sets: readonly (Counts | undefined)[] }) {
  const { milestone } = useStore(viewStore);
  if (milestone === 'first-content' && !sets.some((counts) => counts?.hasTwoMilestones)) return null;
  return (
    <div class="milestones">
      <span class="muted">{t('Wait until:')}</span>
      <Tabs
        small
        label={t('Wait until:')}
        tabs={MILESTONES.map((key) => ({ key, title: t(MILESTONE_NAMES[key]) }))}
        active={milestone}
        onSelect={switchTo}
      />
    </div>
  );
}

/** Says in every view that the traces are simulated, only a part, or corrected. */
export function DataChips({ sets }: { sets: readonly (Counts | undefined)[] }) {
  const excerpt = sets.find((counts) => counts?.excerpt.length)?.excerpt;
  const corrections = [...new Set(sets.flatMap((counts) => counts?.corrections.map(words) ?? []))];
  return (
    <>
      {sets.some((counts) => counts?.simulated) && (
        <span class="chip" data-tip={t('A simulator wrote these traces. They measure no real system.')}>
          <Icon name="beaker" /> {t('Simulated')}
        </span>
      )}
      {corrections.length > 0 && (
        <span class="chip corrected" data-tip={corrections.join('\n')}>
          <Icon name="edit" /> {t('Corrected')} <Link onClick={() => act('undoCorrection')}>{t('Undo…')}</Link>
        </span>
      )}
      {excerpt && (
        <span class="chip" data-tip={excerpt.map(words).join(' · ')}>
          <Icon name="filter" /> {t('Part of the traces')}
        </span>
      )}
    </>
  );
}
