/** The editor runs these in a process of their own, where no other extension's work can distort a time. */
import { progressText } from '../../core/measure/tally';
import { type Text } from '../../core/text/message';
import type { Handlers } from '../../protocol/channel';
import type { RecordingCalls } from '../../protocol/recording';
import { startCapture, type Capture } from '../capture';
import { measure } from '../measure';

export function recordingHandlers(): Handlers<RecordingCalls> {
  const measuring = new AbortController();
  const refusals: Text[] = [];
  const scrapeFailures: Text[] = [];
  let capture: Capture | undefined;

  return {
    measure: ({ plan, path, keys }, { onProgress }) =>
      measure(plan, {
        path,
        keys: keys.map((key) => key ?? undefined),
        signal: measuring.signal,
        onProgress: (tally) => onProgress({ share: tally.done / tally.total, text: progressText(tally) }),
      }),
    stopMeasuring: () => measuring.abort(),
    async startCapture(options) {
      capture = await startCapture({
        ...options,
        onRefusal: (reason) => refusals.push(reason),
        onScrapeFailure: (reason) => scrapeFailures.push(reason),
      });
      const { port, grpcPort, grpcProblem } = capture;
      return { port, grpcPort, grpcProblem };
    },
    captureStatus: () => ({
      spans: 0,
      logs: 0,
      ...capture?.counts,
      refusals: refusals.splice(0),
      scrapeFailures: scrapeFailures.splice(0),
    }),
  };
}
