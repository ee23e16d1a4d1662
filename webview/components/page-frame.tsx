/** What every page has around its content. */
import type { Text } from '../../src/core/text/message';
import type { Counts } from '../../src/protocol/replies';
import { useSize } from '../hooks/use-size';
import { statusStore } from '../host';
import { t, words } from '../language';
import { useStore } from '../store';
import { Icon } from './controls';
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

/** Says in every view that the traces are simulated, or only a part. */
export function DataChips({ sets }: { sets: readonly (Counts | undefined)[] }) {
  const excerpt = sets.find((counts) => counts?.excerpt.length)?.excerpt;
  return (
    <>
      {sets.some((counts) => counts?.simulated) && (
        <span class="chip" data-tip={t('A simulator wrote these traces. They measure no real system.')}>
          <Icon name="beaker" /> {t('Simulated')}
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
