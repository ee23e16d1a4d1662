/** Asking for metrics: with how to open them, and only until they are open. */
import type { Use } from '../../model/series';
import { message, type Message, type Text } from '../../text/message';
import type { Phrase } from '../../text/phrase';
import { missingInside, type MissingEvidence, type RuleInput } from '../rules/rule';
import type { Finding, Snippet } from '../types';

interface Wanted {
  /** A series of any of these uses answers the question. */
  readonly uses: readonly Use[];
  readonly howToOpen: Message;
  readonly snippet: Finding['snippet'];
}

const shell = (...lines: string[]): Snippet => ({ language: 'shellscript', code: lines.join('\n') });

export const ENGINE_METRICS: Wanted = {
  uses: ['waiting', 'running', 'kv-cache', 'preemptions'],
  howToOpen: message(
    'Open the engine\'s metrics together with these traces: "ttft-lens pull --from prometheus" gets them, and --scrape saves them while you capture or measure.',
  ),
  snippet: shell(
    'ttft-lens pull "$PROMETHEUS_URL" --from prometheus --during "$TRACES" --out metrics.jsonl',
    'ttft-lens analyze "$TRACES" metrics.jsonl',
  ),
};

export const POOL_METRICS: Wanted = {
  uses: ['pool-wait', 'pool-pending'],
  howToOpen: message(
    'Open db.client.connection.wait_time together with these traces: "ttft-lens capture" receives it as an OTLP metric, and "ttft-lens pull --from prometheus" gets it.',
  ),
  snippet: ENGINE_METRICS.snippet,
};

export const hasSeries = ({ sample }: RuleInput, ...uses: Use[]): boolean =>
  sample.series.some(({ use }) => uses.includes(use));

export function missingMetrics(
  input: RuleInput,
  wanted: Wanted,
  title: Text,
  sentence: Phrase,
): MissingEvidence | null {
  if (hasSeries(input, ...wanted.uses)) return null;
  return missingInside(input, title, { ...sentence, followedBy: [wanted.howToOpen] }, wanted.snippet);
}
