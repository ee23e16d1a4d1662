declare module '*.css';

/** VS Code puts it into every webview, and allows one call. */
declare function acquireVsCodeApi<State>(): {
  postMessage(message: unknown): void;
  getState(): State | undefined;
  setState(state: State): void;
};
