import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { t } from '../../src/core/text/translate';
import type { CallTreeRow, Rows } from '../../src/protocol/replies';
import { bodyStyle, rowStyle, type useVirtualRows } from '../hooks/use-virtual-rows';
import { TreeLabel } from './tree-label';

type Step = Pick<CallTreeRow, 'key' | 'depth' | 'label' | 'service' | 'hasChildren' | 'collapsed'>;

interface StepGridProps<Row> {
  readonly list: ReturnType<typeof useVirtualRows>;
  readonly tree: Rows<Row>;
  readonly headers: readonly (readonly [title: string, kind: string, tip: string])[];
  /** Those after the step's name. */
  cellsOf(row: Row): ComponentChildren;
  onToggle(key: string): void;
  onOpen(row: Row): void;
}

const expansionOf = (row: Step) => (row.hasChildren ? !row.collapsed : undefined);

/** The rows of a merged call tree. */
export function StepGrid<Row extends Step>({ list, tree, headers, cellsOf, onToggle, onOpen }: StepGridProps<Row>) {
  const [cursor, setCursor] = useState(-1);
  const { rows, from, total } = tree;
  const current = rows[cursor - from];
  const toggle = ({ key }: Row) => onToggle(key);

  function onKeyDown(event: KeyboardEvent): void {
    setCursor(list.positionAfter(event, cursor, total) ?? cursor);
    if (current && event.key === 'Enter') onOpen(current);
    if (current?.hasChildren && event.key === (current.collapsed ? 'ArrowRight' : 'ArrowLeft')) toggle(current);
  }

  return (
    <div class="scroller" {...list.scroller}>
      <div
        class="grid"
        role="treegrid"
        tabIndex={0}
        aria-label={t('Merged call tree')}
        aria-rowcount={total + 1}
        aria-activedescendant={current && `step-${cursor}`}
        onKeyDown={onKeyDown}
      >
        <div class="head" role="row" aria-rowindex={1}>
          {headers.map(([title, kind, tip]) => (
            <div role="columnheader" class={`clip ${kind}`} data-tip={tip}>
              {title}
            </div>
          ))}
        </div>
        <div class="rows" role="rowgroup" style={bodyStyle(total)}>
          {rows.map((row, offset) => (
            <div
              key={row.key}
              id={`step-${from + offset}`}
              class="row"
              role="row"
              aria-rowindex={from + offset + 2}
              aria-level={row.depth + 1}
              aria-expanded={expansionOf(row)}
              aria-selected={row === current}
              style={rowStyle(from + offset)}
              onClick={() => setCursor(from + offset)}
              onDblClick={() => onOpen(row)}
            >
              <TreeLabel
                depth={row.depth}
                label={row.label}
                service={row.service}
                expanded={expansionOf(row)}
                onToggle={() => toggle(row)}
              />
              {cellsOf(row)}
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}
