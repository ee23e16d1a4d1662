/** `ttft-lens/server`: marks when the model's first text arrived, and when it was forwarded. */
export type { TextOf } from '../content.js';
export type { NodeResponse } from './node-response.js';
export type { Streamed, Watched } from './streams.js';
export { startTurn, type ModelOptions, type ResponseOptions, type Turn, type TurnOptions } from './turn.js';
