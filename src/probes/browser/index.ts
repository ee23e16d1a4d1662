/** `ttft-lens/browser`: records a chat turn from the key press to the paint. */
export type { TextOf } from '../content.js';
export { createTtftFetch, type FetchOptions } from './fetch.js';
export { FullChainTTFTTracker, type TrackerOptions } from './tracker.js';
