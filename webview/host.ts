/** The page's one connection to the extension host, and the state that both share. */
import type { Action, HostCalls, PageCalls, PageSetup, Queries, Query, SavedPage, Status } from '../src/protocol';
import { Channel, type Message, type Params, type Reply } from '../src/protocol/channel';
import { INITIAL_VIEW, type Landmark, type ViewState } from '../src/protocol/view-state';
import { Store } from './store';

const vscode = acquireVsCodeApi<SavedPage>();

export const root = document.getElementById('root')!;
export const setup = JSON.parse(root.dataset.setup!) as PageSetup;

export const statusStore = new Store<Status>({ state: 'loading', share: null });
export const viewStore = new Store<ViewState>({ ...INITIAL_VIEW, ...vscode.getState()?.view });
/** Set until the section that it names has come into view. */
export const landmarkStore = new Store<Landmark | null>(null);

const channel = new Channel<HostCalls, PageCalls>((message) => vscode.postMessage(message), {
  setStatus: (status) => statusStore.set(status),
  show: ({ view, landmark }) => show(view, landmark),
});

const save = () => vscode.setState({ sources: setup.sources, pair: setup.pair, view: viewStore.value });

export function connect(): void {
  window.addEventListener('message', (event: MessageEvent<Message>) => channel.receive(event.data));
  save();
  tell('connect', { view: viewStore.value });
}

export function show(changes: Partial<ViewState>, landmark?: Landmark): void {
  viewStore.set({ ...viewStore.value, ...changes });
  if (landmark) landmarkStore.set(landmark);
  save();
  tell('viewChanged', { view: viewStore.value });
}

export const ask = <K extends keyof Queries>(name: K, params: Params<Queries, K>, signal?: AbortSignal) =>
  channel.call('query', { name, params } as Query, { signal }) as Promise<Reply<Queries, K>>;

/** The host shows its own errors. */
export function tell<K extends Exclude<keyof HostCalls, 'query'>>(method: K, params: Params<HostCalls, K>): void {
  void channel.call(method, params);
}

export const act = (action: Action): void => tell('act', { action });
