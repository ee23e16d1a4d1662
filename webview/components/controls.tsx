import type { ComponentChildren } from 'preact';

export const Icon = ({ name, label }: { name: string; label?: string }) =>
  label ? (
    <span class={`codicon codicon-${name}`} role="img" aria-label={label} data-tip={label} />
  ) : (
    <span class={`codicon codicon-${name}`} aria-hidden="true" />
  );

interface Clickable {
  onClick(): void;
  readonly children?: ComponentChildren;
  readonly tip?: string;
}

export const Button = ({ icon, primary, onClick, children, tip }: Clickable & { icon?: string; primary?: boolean }) => (
  <button type="button" class={primary ? 'button primary' : 'button'} data-tip={tip} onClick={onClick}>
    {icon && <Icon name={icon} />}
    <span class="button-text">{children}</span>
  </button>
);

export const Link = ({ onClick, children, tip }: Clickable) => (
  <button type="button" class="link" data-tip={tip} onClick={onClick}>
    {children}
  </button>
);

export const IconButton = (props: { icon: string; label: string; pressed?: boolean; onClick(): void }) => (
  <button
    type="button"
    class="icon-button"
    aria-label={props.label}
    aria-pressed={props.pressed}
    data-tip={props.label}
    onClick={props.onClick}
  >
    <Icon name={props.icon} />
  </button>
);

interface TabsProps<Key> {
  readonly label: string;
  readonly tabs: readonly { readonly key: Key; readonly title: string; readonly badge?: number }[];
  readonly active: Key;
  readonly small?: boolean;
  onSelect(key: Key): void;
}

/** One stop for the Tab key; the arrow keys move within it. */
export function Tabs<Key extends string>({ label, tabs, active, small, onSelect }: TabsProps<Key>) {
  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    const next = (tabs.findIndex(({ key }) => key === active) + step + tabs.length) % tabs.length;
    onSelect(tabs[next]!.key);
    ((event.currentTarget as HTMLElement).children[next] as HTMLElement).focus();
  }
  return (
    <div class={small ? 'tabs small' : 'tabs'} role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {tabs.map(({ key, title, badge }) => (
        <button
          key={key}
          type="button"
          role="tab"
          aria-selected={key === active}
          tabIndex={key === active ? 0 : -1}
          onClick={() => onSelect(key)}
        >
          {title}
          {badge ? <span class="badge">{badge > 99 ? '99+' : badge}</span> : null}
        </button>
      ))}
    </div>
  );
}
