/** "Import from Jaeger…", which the editor can stop. */
import type { Handlers } from '../../protocol/channel';
import type { PullCalls } from '../../protocol/pull';
import { pull } from '../pull';

export function pullHandlers(): Handlers<PullCalls> {
  const pulling = new AbortController();
  return {
    pull: ({ search, path, token }, { onProgress }) =>
      pull(search, {
        path,
        token: token ?? undefined,
        signal: pulling.signal,
        onProgress: ({ share }) => onProgress({ share }),
      }),
    stopPulling: () => pulling.abort(),
  };
}
