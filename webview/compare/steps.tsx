import { SIDE_KEYS } from '../../src/core/compare/types';
import { english } from '../../src/core/text/message';
import { signedMs } from '../../src/core/text/numbers';
import { stepChangeText, stepNamer, stepTimeText } from '../../src/core/views/comparison';
import { Link } from '../components/controls';
import { Section } from '../components/section';
import { Table, TableRow } from '../components/table';
import { t, words } from '../language';
import { showBehind, type TabProps } from './state';

/** The steps that were added, removed, made parallel or changed, also after the first chunk. */
export function Steps({ comparison: { steps, parts } }: TabProps) {
  if (steps.length === 0) return null;
  const nameOf = stepNamer(steps);
  return (
    <Section title={t('Steps that changed')}>
      <Table
        class="changed-steps"
        headers={[t('Step'), t('Before'), t('After'), t('Change')]}
        last={{ title: t('How') }}
      >
        {steps.map((step) => {
          const [title, label, service] = [words(nameOf(step)), english(step.label), step.service];
          // Only a part of the wait has requests behind it.
          const isPart =
            !step.afterFirstChunk && parts.some((part) => english(part.label) === label && part.service === service);
          return (
            <TableRow
              name={
                isPart ? (
                  <Link onClick={() => showBehind({ kind: 'part', label, service, title })}>{title}</Link>
                ) : (
                  title
                )
              }
              figures={[...SIDE_KEYS.map((side) => stepTimeText(step, side)), signedMs(step.changeMs)]}
            >
              <td>{words(stepChangeText(step))}</td>
            </TableRow>
          );
        })}
      </Table>
    </Section>
  );
}
