import type { RunSummary } from '../model/load-run';
import type { Text } from '../text/message';
import type { ProblemLog } from './problems';

/** What has been found in one file so far. */
export class FileReport {
  format = '';
  bytes = 0;
  spans = 0;
  harEntries = 0;
  beacons = 0;
  loadRequests = 0;
  logs = 0;
  metrics = 0;
  /** Records of traces that were not chosen. */
  leftOut = 0;
  /** Its format is one of metrics, or every OTLP request in it is, even if an empty one. */
  hasOnlyMetrics = false;
  /** A report of ours, which often lies beside the traces that it is about. */
  isReport = false;
  /** It is a load generator's summary of a run whose requests are in another file. */
  runSummary: RunSummary | undefined;
  /** It is packed, or is no text for another reason. */
  isBinary = false;
  /** Why the file, or the rest of it, cannot be read. */
  failure: Text | undefined;

  constructor(
    readonly path: string,
    readonly problems: ProblemLog,
  ) {}

  copy(): FileReport {
    return Object.assign(new FileReport(this.path, this.problems), this, { problems: this.problems.copy() });
  }

  get records(): number {
    return this.spans + this.harEntries + this.beacons + this.loadRequests + this.logs + this.metrics + this.leftOut;
  }
}
