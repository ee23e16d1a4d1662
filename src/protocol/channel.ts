/** Typed calls over anything that carries messages: a forked process, or a webview. Every call gets an answer. */
import { UserError, textOfError, type Text } from '../core/text/message';

/** One map from a request to its reply. */
export type CallMap<M> = { [K in keyof M]: (params: never) => unknown };
export type Params<M extends CallMap<M>, K extends keyof M> = Parameters<M[K]>[0];
export type Reply<M extends CallMap<M>, K extends keyof M> = ReturnType<M[K]>;

export interface Progress {
  /** From 0 to 1, or null where the length of the work is not known. */
  readonly share: number | null;
  /** How the work stands, in words. */
  readonly text?: Text;
}

export interface CallOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

export type Handlers<M extends CallMap<M>> = {
  [K in keyof M]: (params: Params<M, K>, options: Required<CallOptions>) => Reply<M, K> | Promise<Reply<M, K>>;
};

export type Message =
  | { readonly type: 'call'; readonly id: string; readonly method: string; readonly params: unknown }
  | { readonly type: 'cancel'; readonly id: string }
  | { readonly type: 'progress'; readonly id: string; readonly progress: Progress }
  | { readonly type: 'reply'; readonly id: string; readonly result: unknown }
  | { readonly type: 'error'; readonly id: string; readonly text: Text };

export class Cancelled extends Error {}

interface Waiting {
  resolve(result: unknown): void;
  reject(error: Error): void;
  onProgress?: (progress: Progress) => void;
}

/** One end of a conversation. It calls `Remote` and serves `Local`. */
export class Channel<Remote extends CallMap<Remote>, Local extends CallMap<Local>> {
  private readonly waiting = new Map<string, Waiting>();
  private readonly serving = new Map<string, AbortController>();
  // A reloaded webview must not take a late reply to its predecessor for its own.
  private readonly idPrefix = Math.random().toString(36).slice(2);
  private callCount = 0;
  private closedBy: Error | undefined;

  constructor(
    private readonly send: (message: Message) => void,
    private readonly handlers: Handlers<Local>,
    private readonly onError: (error: unknown, method: string) => void = () => {},
  ) {}

  call<K extends keyof Remote & string>(
    method: K,
    params: Params<Remote, K>,
    { signal, onProgress }: CallOptions = {},
  ): Promise<Reply<Remote, K>> {
    if (this.closedBy) return Promise.reject(this.closedBy);
    if (signal?.aborted) return Promise.reject(new Cancelled());
    const id = `${this.idPrefix}-${this.callCount++}`;
    const cancel = () => {
      this.settle(id)?.reject(new Cancelled());
      this.post({ type: 'cancel', id });
    };
    signal?.addEventListener('abort', cancel);
    return new Promise<Reply<Remote, K>>((resolve, reject) => {
      this.waiting.set(id, { resolve, reject, onProgress });
      this.post({ type: 'call', id, method, params });
    }).finally(() => signal?.removeEventListener('abort', cancel));
  }

  receive(message: Message): void {
    switch (message.type) {
      case 'call':
        return void this.serve(message.id, message.method, message.params);
      case 'cancel':
        return this.serving.get(message.id)?.abort();
      case 'progress':
        return this.waiting.get(message.id)?.onProgress?.(message.progress);
      case 'reply':
        return this.settle(message.id)?.resolve(message.result);
      case 'error':
        return this.settle(message.id)?.reject(new UserError(message.text));
    }
  }

  /** Fails every call, now and later, with this reason. */
  close(reason: Error): void {
    this.closedBy ??= reason;
    for (const id of [...this.waiting.keys()]) this.settle(id)?.reject(this.closedBy);
    for (const controller of this.serving.values()) controller.abort();
  }

  private post(message: Message): void {
    if (!this.closedBy) this.send(message);
  }

  private settle(id: string): Waiting | undefined {
    const waiting = this.waiting.get(id);
    this.waiting.delete(id);
    return waiting;
  }

  private async serve(id: string, method: string, params: unknown): Promise<void> {
    const controller = new AbortController();
    this.serving.set(id, controller);
    try {
      if (!Object.hasOwn(this.handlers, method)) throw new Error(`Unknown request: ${method}`);
      const result = await this.handlers[method as keyof Local](params as never, {
        signal: controller.signal,
        onProgress: (progress) => this.post({ type: 'progress', id, progress }),
      });
      this.post({ type: 'reply', id, result });
    } catch (error) {
      if (controller.signal.aborted) return;
      this.onError(error, method);
      this.post({ type: 'error', id, text: textOfError(error) });
    } finally {
      this.serving.delete(id);
    }
  }
}
