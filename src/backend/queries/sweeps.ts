import { sweepsOf, type Sweep } from '../../core/views/sweep';
import type { Subset } from '../../protocol/view-state';
import type { Explorer } from './explorer';

/** Of all the requests, since those that failed count too. */
export const sweeps = (explorer: Explorer, { filter }: Subset): Sweep[] =>
  sweepsOf(explorer.filtered(filter).requests, explorer.set.config);
