/** The backend's calls that make traces instead of reading them. Only the extension host makes them, never a page. */
import type { Plan } from '../core/measure/plan';
import type { Tally } from '../core/measure/tally';
import type { Text } from '../core/text/message';

export interface CaptureStatus {
  readonly spans: number;
  readonly logs: number;
  /** Reasons for refusals that have not been given before. */
  readonly refusals: readonly Text[];
  /** The same for pages of metrics that were not saved. */
  readonly scrapeFailures: readonly Text[];
}

export interface RecordingCalls {
  measure(params: { plan: Plan; path: string; keys: (string | null)[] }): Tally;
  /** Makes `measure` answer now, with what it has. */
  stopMeasuring(params: null): void;
  /** The capture lasts as long as the process. */
  startCapture(params: {
    path: string;
    port: number;
    grpcPort: number | 'usual';
    allowedOrigins: string[];
    scrape: string[];
  }): {
    port: number;
    grpcPort: number | null;
    grpcProblem: Text | null;
  };
  captureStatus(params: null): CaptureStatus;
}
