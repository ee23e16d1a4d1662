import { withoutSecrets } from '../privacy';
import type { TraceSet } from '../requests/trace-set';
import { joined, type Text } from '../text/message';

/** What is shown gets passed on, so it names a file without the folders, which often hold a user's name. */
export const fileName = (path: string): string => withoutSecrets(path.split(/[\\/]/).at(-1)!);

export const problemText = (problem: TraceSet['problems'][number]): Text =>
  joined([fileName(problem.path), problem.message], ': ');
