import { UserError } from '../text/message';

/** Far above real use. Each is a setting under `limits` in `ttft-lens.json`, and is named when it is passed. */
export interface Limits {
  /** Levels of JSON or protobuf inside one record. */
  readonly nesting: number;
  /** One span, HAR entry or protobuf message. */
  readonly recordMiB: number;
  /** What one compressed stream may unpack to. */
  readonly unpackedMiB: number;
  /** Spans, HAR entries and beacons that one set keeps. */
  readonly spans: number;
}

export const MIB = 2 ** 20;
export const DEFAULT_LIMITS: Limits = { nesting: 200, recordMiB: 400, unpackedMiB: 32_768, spans: 10_000_000 };

/** Refuses the whole set: figures from whatever came before the limit would be no fair sample. */
export class LimitExceeded extends UserError {}
