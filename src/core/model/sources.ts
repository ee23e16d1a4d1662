import type { ProducerId } from './producer-ids';
import type { MarkKey } from './timeline';

/** What the files turned out to hold, for the Sources view. */
export interface Sources {
  readonly producers: readonly { readonly id: ProducerId; readonly title: string; readonly spans: number }[];
  /** How many model requests have each mark exactly, and how many only have a bound for it. */
  readonly marks: Readonly<Record<MarkKey, { readonly exact: number; readonly bounded: number }>>;
  /** HAR entries joined to a trace, by what joined them, and model requests of a HAR left without one. */
  readonly joins: {
    readonly traceparent: number;
    readonly requestId: number;
    readonly responseId: number;
    readonly unjoined: number;
  };
  /** Services whose spans fall outside their callers': the median shift that would put them inside. */
  readonly clockOffsets: readonly {
    readonly caller: string;
    readonly callee: string;
    readonly offsetMs: number;
    readonly requests: number;
  }[];
}
