/** The controls that edit one change. */
import { useEffect, useState } from 'preact/hooks';
import { translatable } from '../../src/core/text/message';
import { halving, stepNamesOf, type Change } from '../../src/core/what-if/changes';
import type { Changeable } from '../../src/protocol/what-if';
import { t, words } from '../language';

type StepChange = Exclude<Change['type'], 'input-tokens'>;

const KINDS: Record<StepChange, string> = {
  scale: translatable('% of its time'),
  set: translatable('ms each time'),
  cache: translatable('% cache hits'),
  remove: translatable('removed'),
  parallel: translatable('run together'),
};

interface NumberBoxProps {
  readonly label: string;
  readonly value: number;
  readonly step: number;
  readonly max?: number;
  onChange(value: number): void;
}

/** Passes on each valid number as it is typed, and leaves anything else in the box. */
export function NumberBox({ label, value, step, max, onChange }: NumberBoxProps) {
  const [text, setText] = useState(String(value));
  useEffect(() => setText((typed) => (typed !== '' && Number(typed) === value ? typed : String(value))), [value]);
  const isValid = (typed: string) => typed !== '' && Number(typed) >= 0 && Number(typed) <= (max ?? Infinity);
  return (
    <input
      type="number"
      class="field number"
      aria-label={label}
      aria-invalid={!isValid(text)}
      min={0}
      max={max}
      step={step}
      value={text}
      onInput={({ currentTarget: { value: typed } }) => {
        setText(typed);
        if (isValid(typed)) onChange(Number(typed));
      }}
      onBlur={() => setText(String(value))}
    />
  );
}

interface SettingProps {
  readonly change: Change;
  readonly steps: Changeable['steps'];
  onChange(change: Change): void;
}

function Amount({ change, steps, onChange }: SettingProps) {
  const label = t('Setting');
  if (change.type === 'remove') return null;
  if (change.type === 'set')
    return <NumberBox label={label} value={change.ms} step={10} onChange={(ms) => onChange({ ...change, ms })} />;
  if (change.type === 'parallel') {
    const [first, second] = change.steps;
    return (
      <select
        class="field"
        aria-label={t('The step to run it with')}
        value={second}
        onChange={({ currentTarget }) => onChange({ ...change, steps: [first!, currentTarget.value] })}
      >
        {steps.map((step) => step.label !== first && <option value={step.label}>{words(step.name)}</option>)}
      </select>
    );
  }
  return (
    <NumberBox
      label={label}
      step={10}
      max={change.type === 'cache' ? 100 : undefined}
      value={Number((change.share * 100).toFixed(2))}
      onChange={(percent) => onChange({ ...change, share: percent / 100 })}
    />
  );
}

function Kind({ change, steps, onChange }: SettingProps) {
  const [step] = stepNamesOf(change);
  if (step === undefined) return <span class="kind muted">{t('% of its tokens')}</span>;
  const other = steps.find(({ label }) => label !== step);
  const changes: Change[] = [
    halving(step),
    { type: 'set', step, ms: 100 },
    { type: 'cache', step, share: 0.5 },
    { type: 'remove', step },
    ...(other ? [{ type: 'parallel', steps: [step, other.label] } as const] : []),
  ];
  return (
    <select
      class="field kind"
      aria-label={t('Kind of change')}
      value={change.type}
      onChange={({ currentTarget }) => onChange(changes.find(({ type }) => type === currentTarget.value)!)}
    >
      {changes.map(({ type }) => (
        <option value={type}>{t(KINDS[type as StepChange])}</option>
      ))}
    </select>
  );
}

export const Setting = (props: SettingProps) => (
  <div class="setting">
    <Amount {...props} />
    <Kind {...props} />
  </div>
);
