/** Gives each request its own Resource Timing entry, which the browser makes only once the stream has ended. */

export interface Waiting {
  readonly url: string;
  readonly fetchMs: number;
  /** When the reply was first seen, if it has been. Its request cannot have started later. */
  repliedMs(): number | undefined;
  hasEnded(): boolean;
  onEntry(entry: PerformanceResourceTiming): void;
}

const waiting = new Set<Waiting>();
let observer: PerformanceObserver | undefined;

/** The clock is coarse, so among requests that start together, the one that has just ended is the likelier owner. */
const CLOCK_STEP_MS = 1;

function assign(entry: PerformanceResourceTiming): void {
  const distanceMs = (one: Waiting) => Math.abs(entry.startTime - one.fetchMs) - (one.hasEnded() ? CLOCK_STEP_MS : 0);
  const [owner] = [...waiting]
    .filter(({ url, fetchMs }) => url === entry.name && fetchMs <= entry.startTime + CLOCK_STEP_MS / 10)
    .filter((one) => entry.startTime <= (one.repliedMs() ?? Infinity))
    .sort((a, b) => distanceMs(a) - distanceMs(b));
  if (owner && waiting.delete(owner)) owner.onEntry(entry);
}

/** An observer also sees the entries for which the page's buffer has no room. Returns a function that stops waiting. */
export function awaitEntry(request: Waiting): () => void {
  if (!observer) {
    observer = new PerformanceObserver((list) => (list.getEntries() as PerformanceResourceTiming[]).forEach(assign));
    observer.observe({ type: 'resource' });
  }
  waiting.add(request);
  return () => waiting.delete(request);
}

const PHASES = [
  'fetchStart',
  'domainLookupStart',
  'domainLookupEnd',
  'connectStart',
  'secureConnectionStart',
  'connectEnd',
  'requestStart',
  'responseStart',
] as const;

/** Without `Timing-Allow-Origin` the browser withholds the phases. They are then unknown, not zero. */
export const phasesOf = (entry?: PerformanceResourceTiming): Record<string, number> =>
  entry?.requestStart ? Object.fromEntries(PHASES.map((phase) => [phase, entry[phase]])) : {};
