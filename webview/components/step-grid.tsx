import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { CallTreeRow, Rows } from '../../src/protocol/replies';
import type { VirtualRows } from '../hooks/use-virtual-rows';
import { t, words } from '../language';
import { TreeLabel } from './tree-label';
import { VirtualGrid } from './virtual-grid';

type TreeRow = Pick<CallTreeRow, 'key' | 'depth' | 'name' | 'service' | 'hasChildren' | 'collapsed'>;

interface StepGridProps<Row> {
  readonly list: VirtualRows;
  readonly tree: Rows<Row>;
  readonly headers: readonly (readonly [title: string, kind: string, tip: string])[];
  /** Those after the step's name. */
  cellsOf(row: Row): ComponentChildren;
  onToggle(key: string): void;
  onOpen(row: Row): void;
}

const expansionOf = (row: TreeRow) => (row.hasChildren ? !row.collapsed : undefined);

/** The rows of a merged call tree. */
export function StepGrid<Row extends TreeRow>({ list, tree, headers, cellsOf, onToggle, onOpen }: StepGridProps<Row>) {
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
    <VirtualGrid
      {...{ list, onKeyDown }}
      role="treegrid"
      label={t('Merged call tree')}
      table={tree}
      selected={current}
      keyOf={({ key }) => key}
      rowProps={(row, position) => ({
        'aria-level': row.depth + 1,
        'aria-expanded': expansionOf(row),
        onClick: () => setCursor(position),
        onDblClick: () => onOpen(row),
      })}
      cellsOf={(row) => (
        <>
          <TreeLabel
            depth={row.depth}
            label={words(row.name)}
            service={row.service}
            expanded={expansionOf(row)}
            onToggle={() => toggle(row)}
          />
          {cellsOf(row)}
        </>
      )}
    >
      {headers.map(([title, kind, tip]) => (
        <div role="columnheader" class={`clip ${kind}`} data-tip={tip}>
          {title}
        </div>
      ))}
    </VirtualGrid>
  );
}
