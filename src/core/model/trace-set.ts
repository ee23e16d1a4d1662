export type { TraceSet } from '../requests/trace-set';
export type { Sources } from './sources';
export type { MarkKey } from './timeline';
