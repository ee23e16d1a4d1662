import { createContext, type ComponentChildren } from 'preact';
import { useContext, useEffect, useRef } from 'preact/hooks';
import { formatCount } from '../../src/core/text/numbers';
import type { Capped } from '../../src/protocol/replies';
import type { Landmark } from '../../src/protocol/view-state';
import type { Answer } from '../hooks/use-query';
import { landmarkStore } from '../host';
import { t } from '../language';
import { useStore } from '../store';
import { Icon } from './controls';

const IsPending = createContext(false);

/** Landmarks inside wait while an answer is on its way, since what it replaces is laid out otherwise. */
export function Settling({ isPending, children }: { isPending: boolean; children: ComponentChildren }) {
  return <IsPending.Provider value={useContext(IsPending) || isPending}>{children}</IsPending.Provider>;
}

/** Scrolls to the element and gives it, or its rows, the focus when a command asks for that landmark. */
export function useLandmark<E extends HTMLElement>(landmark: Landmark | undefined) {
  const ref = useRef<E>(null);
  const wanted = useStore(landmarkStore);
  const isPending = useContext(IsPending);
  useEffect(() => {
    if (wanted !== landmark || isPending || !ref.current) return;
    ref.current.scrollIntoView({
      block: landmark === 'missing-evidence' || landmark === 'diagnosis' ? 'start' : 'nearest',
    });
    // Taking the focus while VS Code has it would close a palette that the user has just opened.
    const rows = ref.current.querySelector<HTMLElement>('[role=treegrid]');
    if (document.hasFocus()) (rows ?? ref.current).focus({ preventScroll: true });
    landmarkStore.set(null);
  }, [wanted, isPending]);
  return ref;
}

interface SectionProps {
  readonly title: string;
  /** Next to the title, where `actions` are at the far end. */
  readonly beside?: ComponentChildren;
  readonly actions?: ComponentChildren;
  readonly landmark?: Landmark;
  readonly class?: string;
  readonly children?: ComponentChildren;
}

export function Section({ title, beside, actions, landmark, children, class: className = '' }: SectionProps) {
  return (
    <section ref={useLandmark(landmark)} class={`section ${className}`} aria-label={title} tabIndex={-1}>
      <div class="section-head">
        <h2>{title}</h2>
        {beside && <div class="actions beside">{beside}</div>}
        {actions && <div class="actions">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export const Note = ({ children }: { children: ComponentChildren }) => <p class="note">{children}</p>;

export const More = ({ list }: { list: Capped<unknown> }) =>
  list.total > list.items.length ? (
    <Note>{t('{count} more are not listed.', { count: formatCount(list.total - list.items.length) })}</Note>
  ) : null;

export const Warning = ({ children }: { children: ComponentChildren }) => (
  <p class="warning" role="alert">
    <Icon name="warning" />
    <span>{children}</span>
  </p>
);

/** What stands in for an answer that has not come, or has failed. */
export const Waiting = ({ answer }: { answer: Answer<unknown> }) =>
  answer.error ? <Warning>{answer.error}</Warning> : <div class="progress endless" aria-hidden="true" />;
