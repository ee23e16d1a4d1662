import type { ComponentChildren } from 'preact';

interface TableProps {
  /** The first column names the row, and those after it hold figures. */
  readonly headers: readonly string[];
  /** One more column, for something that is not a figure. */
  readonly last?: { readonly title: string; readonly class?: string };
  readonly class?: string;
  readonly children: ComponentChildren;
}

export const Table = ({ headers, last, class: className = '', children }: TableProps) => (
  <table class={`table ${className}`}>
    <thead>
      <tr>
        {headers.map((title, index) => (
          <th scope="col" class={index > 0 ? 'number' : undefined}>
            {title}
          </th>
        ))}
        {last && (
          <th scope="col" class={last.class}>
            {last.title}
          </th>
        )}
      </tr>
    </thead>
    <tbody>{children}</tbody>
  </table>
);

interface TableRowProps {
  readonly name: ComponentChildren;
  readonly figures: readonly ComponentChildren[];
  /** The cell of the table's `last` column. */
  readonly children?: ComponentChildren;
}

export const TableRow = ({ name, figures, children }: TableRowProps) => (
  <tr>
    <th scope="row">{name}</th>
    {figures.map((figure) => (
      <td class="number">{figure}</td>
    ))}
    {children}
  </tr>
);
