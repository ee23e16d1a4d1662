import { amountAt, textAt } from '../producers/values';
import type { Attributes } from '../store/types';

export interface CodeLocation {
  /** As recorded, so often a path inside a container. */
  readonly path: string;
  /** From 1. */
  readonly line: number | null;
  readonly column: number | null;
}

export const PATH_KEYS = ['code.file.path', 'code.filepath'] as const;

/** Where in the source a span was made, under the current attribute names or the older ones. */
export function codeLocationOf(span: Attributes): CodeLocation | null {
  const path = textAt(span, ...PATH_KEYS);
  if (path === undefined) return null;
  return {
    path,
    line: amountAt(span, 'code.line.number', 'code.lineno') ?? null,
    column: amountAt(span, 'code.column.number', 'code.column') ?? null,
  };
}
