import { useLayoutEffect, useState } from 'preact/hooks';
import { textOfError } from '../../src/core/text/message';
import type { Queries } from '../../src/protocol';
import { type Params, type Reply } from '../../src/protocol/channel';
import { ask, statusStore } from '../host';
import { words } from '../language';
import { useStore } from '../store';

export interface Answer<Data> {
  /** The latest reply. It stays while the next is on its way, so that nothing flickers. */
  readonly data?: Data;
  readonly error?: string;
  readonly pending: boolean;
}

/** Asks the backend, and again when the parameters or the files change. Null asks nothing. */
export function useQuery<K extends keyof Queries>(
  name: K,
  params: Params<Queries, K> | null,
): Answer<Reply<Queries, K>> {
  const status = useStore(statusStore);
  const key = params && JSON.stringify([name, params, status.state === 'ready' && status.revision]);
  const [answer, setAnswer] = useState<{ key?: string; data?: Reply<Queries, K>; error?: string }>({});
  // Asked before the paint, so that the backend works while the page is drawn.
  useLayoutEffect(() => {
    if (!key) return;
    const controller = new AbortController();
    ask(name, params, controller.signal).then(
      (data) => setAnswer({ key, data }),
      (error: unknown) => controller.signal.aborted || setAnswer({ key, error: words(textOfError(error)) }),
    );
    return () => controller.abort();
  }, [key]);
  if (!key) return { pending: false };
  const pending = answer.key !== key;
  return { data: answer.data, error: pending ? undefined : answer.error, pending };
}
