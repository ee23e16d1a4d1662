import type { ComponentChildren, CSSProperties, HTMLAttributes } from 'preact';
import { useId } from 'preact/hooks';
import type { Rows } from '../../src/protocol/replies';
import { bodyStyle, rowStyle, type VirtualRows } from '../hooks/use-virtual-rows';

interface VirtualGridProps<Row> {
  readonly list: VirtualRows;
  readonly table: Rows<Row>;
  readonly label: string;
  readonly role?: 'grid' | 'treegrid';
  readonly style?: CSSProperties;
  /** The column headers. */
  readonly children: ComponentChildren;
  /** One of the table's rows. */
  readonly selected: Row | undefined;
  keyOf(row: Row): string;
  cellsOf(row: Row): ComponentChildren;
  /** A row's own attributes and listeners. */
  rowProps(row: Row, position: number): HTMLAttributes<HTMLDivElement>;
  onKeyDown(event: KeyboardEvent): void;
}

/** A grid that holds only the rows in view. The focus stays on the grid, so that rows can come and go. */
export function VirtualGrid<Row>(props: VirtualGridProps<Row>) {
  const { list, table, label, role = 'grid', style, children, selected, keyOf, cellsOf, rowProps, onKeyDown } = props;
  const { rows, from, total } = table;
  const id = useId();
  return (
    <div class="scroller" {...list.scroller}>
      <div
        class="grid"
        tabIndex={0}
        aria-label={label}
        aria-rowcount={total + 1}
        aria-activedescendant={selected && `${id}-${from + rows.indexOf(selected)}`}
        {...{ role, style, onKeyDown }}
      >
        <div class="head" role="row" aria-rowindex={1}>
          {children}
        </div>
        <div class="rows" role="rowgroup" style={bodyStyle(total)}>
          {rows.map((row, offset) => (
            <div
              key={keyOf(row)}
              id={`${id}-${from + offset}`}
              class="row"
              role="row"
              aria-rowindex={from + offset + 2}
              aria-selected={row === selected}
              style={rowStyle(from + offset)}
              {...rowProps(row, from + offset)}
            >
              {cellsOf(row)}
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}
