/** An import from a store, which the editor can stop. */
import { message } from '../../core/text/message';
import type { Handlers } from '../../protocol/channel';
import type { PullCalls } from '../../protocol/pull';
import { pull } from '../pull';
import { timeOfTraces } from '../pull/time-of-traces';

export function pullHandlers(): Handlers<PullCalls> {
  const pulling = new AbortController();
  return {
    pull: ({ search, path, token }, { onProgress }) =>
      pull(search, {
        path,
        token: token ?? undefined,
        signal: pulling.signal,
        onProgress: ({ share, count, waitMs }) =>
          onProgress({
            share,
            text: waitMs
              ? message('The server asks for a pause of {waitMs}.', { waitMs })
              : message('Saved so far: {count}', { count }),
          }),
      }),
    stopPulling: () => pulling.abort(),
    timeOfTraces: ({ paths, excerpt }) => timeOfTraces(paths, { excerpt, signal: pulling.signal }),
  };
}
