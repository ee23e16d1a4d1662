import { formatMs, signedMs } from '../../src/core/text/numbers';
import type { Change } from '../../src/core/what-if';
import { halving, HALF_THE_PROMPT } from '../../src/core/what-if/changes';
import { INITIAL_VIEW, subsetOf, topicOf, type Trial, type ViewState } from '../../src/protocol/view-state';
import type { Estimate } from '../../src/protocol/what-if';
import { Button, Link } from '../components/controls';
import { Section } from '../components/section';
import { Table } from '../components/table';
import { useQuery } from '../hooks/use-query';
import { act } from '../host';
import { t, words } from '../language';
import { NumberBox, Setting } from './setting';
import { changeWhatIf } from './state';

/** The list of changes, each with its switch, its setting and its saving. */
export function Changes({ view, estimate }: { view: ViewState; estimate: Estimate }) {
  const steps = useQuery('changeable', subsetOf(view)).data?.steps ?? [];
  const { whatIf } = view;
  const target = whatIf.target ?? estimate.target;
  // The controls show an edit at once, while its figures are still on their way.
  const own = whatIf.isSeeking ? [] : whatIf.trials;
  const trials: Trial[] = estimate.trials.map(({ change, isOn }, at) => own[at] ?? { change, isOn });
  const edit = (at: number, trial: Trial) => changeWhatIf({ trials: trials.with(at, trial) });
  const offers: [name: string, change: Change][] = [
    ...steps.map(({ label, name }): [string, Change] => [words(name), halving(label)]),
    [t('The length of the prompt'), HALF_THE_PROMPT],
  ];
  function add(change: Change): void {
    const at = trials.findIndex((trial) => topicOf(trial.change) === topicOf(change));
    if (at < 0) changeWhatIf({ trials: [...trials, { change, isOn: true }] });
    else edit(at, { ...trials[at]!, isOn: true });
  }
  const isUntouched = whatIf.trials.length === 0 && !whatIf.target;
  const reset = !isUntouched && <Link onClick={() => changeWhatIf(INITIAL_VIEW.whatIf)}>{t('Start again')}</Link>;
  return (
    <Section title={t('Changes')} class="changes" actions={reset}>
      <Table headers={[t('Change'), t('Setting'), t('Saves, with the others')]}>
        {estimate.trials.map(({ text, savedMs, problem }, at) => {
          const { change, isOn } = trials[at]!;
          return (
            <tr class={isOn ? 'on' : 'muted'}>
              <th scope="row">
                <label>
                  <input type="checkbox" checked={isOn} onChange={() => edit(at, { change, isOn: !isOn })} />{' '}
                  {words(text)}
                </label>{' '}
                {problem && <span class="aside">{words(problem)}</span>}
              </th>
              <td>
                <Setting {...{ change, steps }} onChange={(edited) => edit(at, { change: edited, isOn: true })} />
              </td>
              <td class="number saving">{problem ? '–' : signedMs(-savedMs)}</td>
            </tr>
          );
        })}
      </Table>
      <div class="actions">
        <select
          class="field"
          aria-label={t('Add a change…')}
          value=""
          onChange={({ currentTarget }) => {
            add(offers[Number(currentTarget.value)]![1]);
            currentTarget.value = '';
          }}
        >
          <option value="" disabled>
            {t('Add a change…')}
          </option>
          {offers.map(([name], at) => (
            <option value={at}>{name}</option>
          ))}
        </select>
        <label>
          {t('Target for P{percentile}, in ms', { percentile: target.percentile })}{' '}
          <NumberBox
            label={t('Target')}
            value={target.ms}
            step={50}
            onChange={(ms) => changeWhatIf({ trials, target: { ...target, ms } })}
          />
        </label>
        <Button primary onClick={() => changeWhatIf({ target, isSeeking: true })}>
          {t('Find a way to {duration}', { duration: formatMs(target.ms) })}
        </Button>
        {trials.some(({ isOn }) => isOn) && (
          <Button onClick={() => act('copyWhatIfCommand')}>{t('Copy as a command')}</Button>
        )}
      </div>
    </Section>
  );
}
