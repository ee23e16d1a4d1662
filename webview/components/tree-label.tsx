import type { ComponentChildren } from 'preact';
import { Icon } from './controls';

const INDENT = 10;
/** Deeper rows say their depth instead of indenting further. */
const MAX_INDENTS = 12;

interface TreeLabelProps {
  readonly depth: number;
  /** Undefined for a leaf. */
  readonly expanded: boolean | undefined;
  readonly label: string;
  readonly service: string | null;
  readonly children?: ComponentChildren;
  onToggle(): void;
}

export function TreeLabel({ depth, expanded, label, service, children, onToggle }: TreeLabelProps) {
  const toggle = (event: MouseEvent) => {
    if (expanded === undefined) return;
    event.stopPropagation();
    onToggle();
  };
  return (
    <div class="tree-label" role="gridcell" style={{ paddingLeft: `${Math.min(depth, MAX_INDENTS) * INDENT}px` }}>
      <span class="twistie" onClick={toggle}>
        {expanded !== undefined && <Icon name={expanded ? 'chevron-down' : 'chevron-right'} />}
      </span>
      {depth > MAX_INDENTS && <span class="aside">{depth}</span>}
      {children}
      <span class="clip" data-tip={service ? `${label}\n${service}` : label}>
        <span class="name">{label}</span> {service && <span class="aside">{service}</span>}
      </span>
    </div>
  );
}

export const toggled = <T,>(list: readonly T[], item: T): T[] =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
