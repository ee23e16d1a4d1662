import type { SourcesView } from '../../protocol/replies';
import type { Explorer } from './explorer';
import { capped } from './lists';

/** A reply does not grow with the folder. The page says how many more there are. */
const MAX_ITEMS = 300;

export function sources({ set, original }: Explorer): SourcesView {
  const named = <Item extends { path: string }>(item: Item) => ({ ...item, path: original(item.path) });
  return {
    ...set.sources,
    counts: set.input.counts,
    requests: set.requests.length,
    modelRequests: set.requests.filter(({ llm }) => llm).length,
    files: capped(set.input.files, MAX_ITEMS, named),
    problems: capped(set.problems, MAX_ITEMS, named),
    clockOffsets: capped(set.sources.clockOffsets, MAX_ITEMS, (offset) => offset),
  };
}
