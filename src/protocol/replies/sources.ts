/** What was read, and what was wrong with it. */
import type { Sources } from '../../core/model/sources';
import type { Input, InputFile, Problem } from '../../core/store/types';
import type { Capped } from './lists';

export interface SourcesView extends Omit<Sources, 'clockOffsets'> {
  readonly counts: Input['counts'];
  readonly requests: number;
  readonly modelRequests: number;
  readonly files: Capped<InputFile>;
  readonly problems: Capped<Problem>;
  readonly clockOffsets: Capped<Sources['clockOffsets'][number]>;
}
