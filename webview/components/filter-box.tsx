import { useEffect, useRef, useState } from 'preact/hooks';
import { useQuery } from '../hooks/use-query';
import { t, words } from '../language';
import { Icon, IconButton } from './controls';

const TYPING_PAUSE_MS = 250;

interface FilterBoxProps {
  readonly set: string;
  readonly filter: string;
  readonly invalid: boolean;
  onChange(filter: string): void;
}

export function FilterBox({ set, filter, invalid, onChange }: FilterBoxProps) {
  const [text, setText] = useState(filter);
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const timer = useRef(0);
  const sent = useRef(filter);
  const answer = useQuery('completions', open ? { set, text } : null);
  const completions = answer.data ?? [];

  useEffect(() => {
    if (filter !== sent.current) setText((sent.current = filter));
  }, [filter]);

  function change(next: string, delayMs: number): void {
    setText(next);
    setActive(-1);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => onChange((sent.current = next.trim())), delayMs);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const chosen = answer.pending ? undefined : completions[active];
    if (step) {
      setOpen(true);
      setActive(Math.max(-1, Math.min(completions.length - 1, active + step)));
    } else if (chosen && (event.key === 'Enter' || event.key === 'Tab')) change(chosen.text, 0);
    else if (event.key === 'Enter' || event.key === 'Escape') {
      change(event.key === 'Escape' && completions.length === 0 ? '' : text, 0);
      setOpen(false);
    } else return;
    event.preventDefault();
  }

  return (
    <div class={invalid ? 'filter-box input invalid' : 'filter-box input'}>
      <Icon name="filter" />
      <input
        type="text"
        role="combobox"
        aria-label={t('Filter the requests')}
        aria-autocomplete="list"
        aria-expanded={completions.length > 0}
        aria-controls="completions"
        aria-activedescendant={completions[active] && `completion-${active}`}
        aria-invalid={invalid}
        placeholder="route = /answer  ttft > 1s  …"
        spellcheck={false}
        value={text}
        onInput={(event) => {
          change(event.currentTarget.value, TYPING_PAUSE_MS);
          setOpen(true);
        }}
        onClick={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      {text && <IconButton icon="close" label={t('Clear the filter')} onClick={() => change('', 0)} />}
      <ul
        id="completions"
        class="completions"
        role="listbox"
        aria-label={t('Suggestions')}
        hidden={completions.length === 0}
      >
        {completions.map((completion, index) => (
          <li
            id={`completion-${index}`}
            role="option"
            aria-selected={index === active}
            onMouseDown={(event) => {
              // Keeps the focus in the box.
              event.preventDefault();
              change(completion.text, 0);
            }}
          >
            <span class="clip">{completion.label}</span>
            <span class="aside">{words(completion.detail)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
