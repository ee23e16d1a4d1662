import type { ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { formatCount } from '../../src/core/text/numbers';
import type { Capped } from '../../src/protocol/replies';
import type { Landmark } from '../../src/protocol/view-state';
import type { Answer } from '../hooks/use-query';
import { landmarkStore } from '../host';
import { t } from '../language';
import { useStore } from '../store';
import { Icon } from './controls';

/** Scrolls to the element and gives it the focus when a command asks for that landmark. */
export function useLandmark<E extends HTMLElement>(landmark: Landmark | undefined) {
  const ref = useRef<E>(null);
  const wanted = useStore(landmarkStore);
  useEffect(() => {
    if (wanted !== landmark || !ref.current) return;
    ref.current.scrollIntoView({
      block: landmark === 'missing-evidence' || landmark === 'diagnosis' ? 'start' : 'nearest',
    });
    // Taking the focus while VS Code has it would close a palette that the user has just opened.
    if (document.hasFocus()) ref.current.focus({ preventScroll: true });
    landmarkStore.set(null);
  }, [wanted]);
  return ref;
}

interface SectionProps {
  readonly title: string;
  readonly actions?: ComponentChildren;
  readonly landmark?: Landmark;
  readonly class?: string;
  readonly children?: ComponentChildren;
}

export function Section({ title, actions, landmark, children, class: className = '' }: SectionProps) {
  return (
    <section ref={useLandmark(landmark)} class={`section ${className}`} aria-label={title} tabIndex={-1}>
      <div class="section-head">
        <h2>{title}</h2>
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
